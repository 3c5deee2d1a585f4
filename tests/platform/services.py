"""The platform's token endpoint, and the services that its tokens open: line items, scores, results and members."""

import secrets
import time
from datetime import UTC, datetime
from urllib.parse import urlencode

from starlette.responses import JSONResponse, Response

from tests.platform.wire import SCOPES, require

_MEDIA = "application/vnd.ims.{}+json".format


class Services:
    """`page_size` is how many rows a page holds at most; `failing_from` makes the pages from that row on answer 500.

    `lose_replies` is a number of scores to record and yet answer with 504. Clear `tokens` to revoke them.
    """

    def __init__(self, platform):
        self.platform, self.tokens, self.spent = platform, {}, set()
        self.page_size, self.failing_from, self.lose_replies = 2, None, 0

    def routes(self):
        items = "/mod/lti/services.php/{course}/lineitems"
        return [
            ("POST", "/mod/lti/token.php", self.token),
            ("GET", items, self.line_items),
            ("POST", items, self.create_line_item),
            ("GET", items + "/{item}/lineitem", self.line_item),
            ("POST", items + "/{item}/lineitem/scores", self.score),
            ("GET", items + "/{item}/lineitem/results", self.results),
            ("GET", "/mod/lti/services.php/CourseSection/{course}/bindings/{binding}/memberships", self.members),
        ]

    def line_items_url(self, course, tail=""):
        platform = self.platform
        return f"{platform.url}/mod/lti/services.php/{course.id}/lineitems{tail}?type_id={platform.deployment_id}"

    def line_item_url(self, course, item):
        return self.line_items_url(course, f"/{item.id}/lineitem")

    def members_url(self, course):
        binding = f"CourseSection/{course.id}/bindings/{self.platform.deployment_id}"
        return f"{self.platform.url}/mod/lti/services.php/{binding}/memberships"

    def token(self, call):
        platform, fields = self.platform, call.fields
        require(call.headers.get("content-type", "").startswith("application/x-www-form-urlencoded"), "not a form")
        require(fields.get("grant_type") == "client_credentials", "unsupported_grant_type")
        require(fields.get("client_assertion_type") == "urn:ietf:params:oauth:client-assertion-type:jwt-bearer", "type")
        claims, audience = platform.verified(fields["client_assertion"]), platform.audience or platform.token_url
        require(claims.get("sub") == platform.client_id, "sub must be the client id")
        require(claims.get("aud") in (audience, [audience]), "wrong audience, or more than one")
        require(claims.get("jti") and claims["jti"] not in self.spent, "jti is missing or was used")
        self.spent.add(claims["jti"])
        scopes = [scope for scope in fields["scope"].split() if scope in platform.scopes]
        require(scopes, "invalid_scope")
        token = secrets.token_hex(16)
        self.tokens[token] = scopes, time.time() + 3600
        return JSONResponse(
            {"access_token": token, "token_type": "Bearer", "expires_in": 3600, "scope": " ".join(scopes)}
        )

    def line_items(self, call, course):
        course = self._admit(call, course, "lis.v2.lineitemcontainer", "lineitem", "lineitem.readonly")
        filters = {"tag": "tag", "resource_id": "resourceId", "resource_link_id": "resourceLinkId"}
        wanted = {name: call.query[key] for key, name in filters.items() if key in call.query}
        rows = [self._shown(course, i) for i in course.line_items.values() if wanted.items() <= i.fields.items()]
        rows, headers = self._page(call, rows)
        return JSONResponse(rows, headers=headers, media_type=_MEDIA("lis.v2.lineitemcontainer"))

    def create_line_item(self, call, course):
        course = self._admit(call, course, "lis.v2.lineitem", "lineitem")
        link = call.json.get("resourceLinkId")
        require(link is None or link in [activity.id for activity in course.activities], "unknown resource link", 403)
        return JSONResponse(self._shown(course, course.add_line_item(call.json)), 201)

    def line_item(self, call, course, item):
        course = self._admit(call, course, "lis.v2.lineitem", "lineitem", "lineitem.readonly")
        return JSONResponse(self._shown(course, self._item(course, item)))

    def score(self, call, course, item):
        course = self._admit(call, course, "lis.v1.score", "score")
        item = self._item(course, item)
        course.require_student(call.json.get("userId"))
        item.record(call.json)
        if self.lose_replies:
            self.lose_replies -= 1
            return Response(status_code=504)
        return Response()

    def results(self, call, course, item):
        course = self._admit(call, course, "lis.v2.resultcontainer", "result.readonly")
        item, rows = self._item(course, item), []
        for person in [call.query["user_id"]] if "user_id" in call.query else list(item.grades):
            url = self.line_items_url(course, f"/{item.id}/lineitem/results")
            row = {"id": f"{url}&user_id={person}", "userId": person, "scoreOf": self.line_item_url(course, item)}
            if item.grades.get(person) is not None:
                moment = datetime.fromtimestamp(item.seconds[person], UTC).isoformat()
                row |= {"resultScore": item.grades[person], "resultMaximum": item.maximum, "timestamp": moment}
            rows.append(row)
        rows, headers = self._page(call, rows)
        return JSONResponse(rows, headers=headers, media_type=_MEDIA("lis.v2.resultcontainer"))

    def members(self, call, course, binding):
        course = self._admit(call, course, "lti-nrps.v2.membershipcontainer", "roster")
        rows = [
            {"status": person.status, "roles": [person.role], "user_id": person.id, "lis_person_sourcedid": ""}
            | person.details(self.platform.claims)
            for person in course.people.values()
        ]
        rows, headers = self._page(call, rows)
        body = {"id": self.members_url(course), "context": {"id": course.id, "title": course.title}, "members": rows}
        return JSONResponse(body, headers=headers, media_type=_MEDIA("lti-nrps.v2.membershipcontainer"))

    def _admit(self, call, course, media, *scopes):
        header = "accept" if call.method == "GET" else "content-type"
        require(call.headers.get(header) == _MEDIA(media), f"{header} must be {_MEDIA(media)}")
        granted, expiry = self.tokens.get(call.bearer, ([], 0))
        require(expiry > time.time() and any(SCOPES[scope] in granted for scope in scopes), "no such token", 401)
        require("roster" in scopes or call.query.get("type_id") == self.platform.deployment_id, "the query was altered")
        require(course in self.platform.courses, "no such course", 404)
        return self.platform.courses[course]

    def _item(self, course, id):
        require(id in course.line_items, "no such line item", 404)
        return course.line_items[id]

    def _shown(self, course, item):
        return item.fields | {"id": self.line_item_url(course, item)}

    def _page(self, call, rows):
        """Several links in one header, as Canvas sends them."""
        size = min(int(call.query.get("limit", self.page_size)), self.page_size)
        start = int(call.query.get("from", 0))
        require(self.failing_from is None or start < self.failing_from, "this page fails", 500)
        starts = {"current": start, "next": start + size, "first": 0, "last": max(len(rows) - 1, 0) // size * size}
        links = [
            f'<{self.platform.url}{call.path}?{urlencode(call.query | {"limit": size, "from": at})}>; rel="{name}"'
            for name, at in starts.items()
            if name != "next" or at < len(rows)
        ]
        return rows[start : start + size], {"Link": ",".join(links)}
