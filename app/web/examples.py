"""The examples of the OpenAPI document, by operation. Their numbers are illustrative."""

_INSTRUMENT, _GROUP, _SESSION = "665a1f3c2b7e04d9a81c3", "665a1f4d90a215be7702f", "665a1f58c3d6e0a4419b7"

_DOCUMENT = {
    "format": 1,
    "kind": "skills",
    "title": "Adding and carrying",
    "skills": [{"id": "add"}, {"id": "carry", "prerequisites": ["add"]}],
    "items": [
        {
            "id": "q1",
            "skills": ["add"],
            "guess": 0.05,
            "slip": 0.1,
            "question": {"type": "number", "text": "What is 12 + 5?", "key": "17"},
        },
        {
            "id": "q2",
            "skills": ["add", "carry"],
            "guess": 0.05,
            "slip": 0.15,
            "question": {"type": "number", "text": "What is 27 + 8?", "key": "35"},
        },
    ],
}
_SUBJECTS = [{"external_id": "s-1042"}, {"external_id": "s-1043"}]
_PLATFORM = {
    "name": "School Moodle",
    "issuer": "https://lms.example.org",
    "client_id": "k3Zp0aQw7TxYb1c",
    "deployments": ["1"],
    "auth_url": "https://lms.example.org/mod/lti/auth.php",
    "token_url": "https://lms.example.org/mod/lti/token.php",
    "jwks_url": "https://lms.example.org/mod/lti/certs.php",
}

REQUESTS: dict[str, object] = {
    "publish_instrument": _DOCUMENT,
    "create_draft": {"document": _DOCUMENT},
    "replace_draft": {"revision": 1, "document": _DOCUMENT},
    "publish_draft": {"revision": 1},
    "start_session": {"instrument": _INSTRUMENT, "external_id": "s-1042", "return_url": "https://school.example/done"},
    "add_response": {"step": 0, "item": "q2", "outcome": 1},
    "add_answer": {"step": 0, "answer": "35"},
    "add_results": {"step": 0, "results": [{"item": ["s1", "s2"], "outcome": 0}]},
    "drop_round": {"step": 1},
    "correct_response": {"step": 1, "response": 0, "outcome": 0},
    "undo_response": {"step": 1, "response": 0},
    "close_session": {"note": "Given aloud."},
    "set_context": {"context": ["over-65"]},
    "create_group": {"name": "Year 5", "subjects": _SUBJECTS},
    "change_group": {"archived": True},
    "add_subjects": {"subjects": _SUBJECTS},
    "change_subject": {"extra_percent": 25},
    "create_assignment": {"group": _GROUP, "instrument": _INSTRUMENT, "minutes": 20},
    "change_assignment": {"attempts": 2},
    "change_seat": {"extra_minutes": 10},
    "control_attempts": {"minutes": 5},
    "preview_scoring": {"action": "void"},
    "change_scoring": {"action": "void"},
    "start_plan": {"instrument": _INSTRUMENT, "cost": 0.01, "seconds": 10},
    "add_pool_results": {"step": 0, "results": {"K7PD-1-01": "negative"}},
    "create_webhook": {"url": "https://school.example/hooks/ascertain"},
    "change_webhook": {"active": False},
    "register_platform": _PLATFORM,
    "change_platform": _PLATFORM | {"active": False},
    "rotate_signing_keys": {"withdraw": False},
    "search_subjects": {"text": "s-1042"},
    "export_subject": {"records": [_SESSION]},
    "preview_erasure": {"records": [_SESSION]},
    "erase_subject": {"records": [_SESSION], "confirmation": "5d41c07be2a9"},
    "set_retention": {"days": 730, "sessions": 0},
    "create_key": {"name": "Gradebook export", "scope": "read"},
    "change_person": {"role": "examiner"},
    "create_invitation": {"email": "teacher@school.example", "role": "examiner"},
}

_QUESTION = {
    "type": "number",
    "text": "What is 27 + 8?",
    "html": "<p>What is 27 + 8?</p>",
    "choices": [],
    "simplest": False,
    "images": {},
}
_LISTED = {
    "id": _SESSION,
    "instrument": _INSTRUMENT,
    "subject": None,
    "external_id": "s-1042",
    "status": "closed",
    "created_at": "2027-03-01T09:00:00Z",
    "changed_at": "2027-03-01T09:04:10Z",
}

REPLIES: dict[str, object] = {
    "get_question": {"state": "asking", "step": 0, "number": 1, "seconds_left": None, "question": _QUESTION},
    "add_answer": {"state": "finished", "step": 2, "number": 2, "seconds_left": None, "question": None},
    "list_sessions": {"items": [_LISTED], "next_cursor": None},
    "get_identity": {
        "workspace": "School",
        "person": None,
        "name": "Gradebook",
        "role": "administrator",
        "scope": "read",
    },
}
