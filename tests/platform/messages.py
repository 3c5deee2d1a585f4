"""The shapes of what Moodle 4.5 sends, and its checks on what a tool sends."""

import re
import time
from urllib.parse import parse_qsl, urlsplit

from bs4 import BeautifulSoup

from tests.platform.wire import DEEP, GRADES, LTI, MEMBERSHIP, ROSTER, SCOPES, TOOL, require


def configuration(platform):
    return {
        "issuer": platform.url,
        "token_endpoint": platform.token_url,
        "token_endpoint_auth_methods_supported": ["private_key_jwt"],
        "token_endpoint_auth_signing_alg_values_supported": ["RS256"],
        "jwks_uri": platform.keys_url,
        "authorization_endpoint": platform.auth_url,
        "registration_endpoint": f"{platform.url}/mod/lti/openid-registration.php",
        "scopes_supported": [*SCOPES.values(), "openid"],
        "response_types_supported": ["id_token"],
        "subject_types_supported": ["public", "pairwise"],
        "id_token_signing_alg_values_supported": ["RS256"],
        "claims_supported": ["sub", "iss", "name", "given_name", "family_name", "email"],
        "https://purl.imsglobal.org/spec/lti-platform-configuration": {
            "product_family_code": "moodle",
            "version": "4.5",
            "messages_supported": [
                {"type": "LtiResourceLinkRequest"},
                {"type": "LtiDeepLinkingRequest", "placements": ["ContentArea"]},
            ],
            "variables": ["Context.id", "User.id"],
        },
    } | ({"authorization_server": platform.audience} if platform.audience else {})


def checked_registration(tool):
    for name in ("initiate_login_uri", "redirect_uris", "client_name", "jwks_uri", TOOL):
        require(tool.get(name), f"missing required attribute {name}")
    require("id_token" in tool["response_types"], "invalid_response_types")
    require({"implicit", "client_credentials"} <= set(tool["grant_types"]), "invalid_grant_types")
    require(isinstance(tool["redirect_uris"], list), "invalid_redirect_uris")
    require(tool["token_endpoint_auth_method"] == "private_key_jwt", "invalid_token_endpoint_auth_method")
    require(tool.get("application_type", "web") == "web", "invalid_application_type")
    require(_domain(tool[TOOL]["domain"]) == _domain(tool[TOOL]["target_link_uri"]), "domain_targetlinkuri_mismatch")
    require(_deep_linking(tool), "without a deep linking message, no content can be selected")
    return tool


def target(platform, activity):
    usual = platform.tool[TOOL]["target_link_uri"]
    return (activity.url if activity else _deep_linking(platform.tool).get("target_link_uri")) or usual


def launch(platform, course, person, activity):
    now, services = time.time() + platform.clock, platform.services
    now = now if platform.clock else int(now)
    claims = {"iat": now, "exp": now + 60, "iss": platform.url, "aud": platform.client_id, "sub": person.id}
    custom = platform.tool[TOOL].get("custom_parameters", {}) | (activity.custom if activity else {})
    named = {
        "version": "1.3.0",
        "message_type": "LtiResourceLinkRequest" if activity else "LtiDeepLinkingRequest",
        "deployment_id": platform.deployment_id,
        "target_link_uri": target(platform, activity),
        "roles": [MEMBERSHIP + person.role],
        "context": {"id": course.id, "label": course.title[:5], "title": course.title, "type": ["CourseSection"]},
        "lis": {"person_sourcedid": "", "course_section_sourcedid": ""},
        "ext": {"lms": "moodle-2"},
        "tool_platform": {"product_family_code": "moodle", "version": "2024100700", "guid": "0f3a", "name": "School"},
        "launch_presentation": {"locale": "en"},
        "custom": custom | {"context_memberships_url": services.members_url(course)},
    }
    grades = {"scope": [s for s in platform.scopes if "lti-ags" in s], "lineitems": services.line_items_url(course)}
    if activity:
        back = f"{platform.url}/mod/lti/return.php?course={course.id}&launch_container=3&instanceid={activity.id}"
        named["resource_link"] = {"title": activity.title, "description": "", "id": activity.id}
        named["launch_presentation"] |= {"document_target": "iframe", "return_url": back}
        items = [item for item in course.line_items.values() if item.fields.get("resourceLinkId") == activity.id]
        grades |= {"lineitem": services.line_item_url(course, items[0])} if len(items) == 1 else {}
    else:
        claims[DEEP + "deep_linking_settings"] = _deep_linking_settings(platform, course)
    if grades["scope"]:
        claims[GRADES] = grades
    if SCOPES["roster"] in platform.scopes:
        claims[ROSTER] = {"context_memberships_url": services.members_url(course), "service_versions": ["1.0", "2.0"]}
    return claims | person.details(platform.claims) | {LTI + name: value for name, value in named.items()}


def checked_link(platform, item):
    """Moodle finds the tool again by the link's domain, and keeps custom values as lines of text."""
    require(item["type"] == "ltiResourceLink", "only resource links are accepted")
    require(_domain(item["url"]) == _domain(platform.tool[TOOL]["target_link_uri"]), "the link is to another domain")
    custom = item.get("custom", {})
    require(isinstance(custom, dict), "custom must be an object")
    require(all(isinstance(value, str) and "\n" not in value for value in custom.values()), "custom values are lines")
    return item["title"], item["url"], custom, item.get("lineItem")


def authentication_request(browser, reply, auth_url):
    """Follow a tool's answer to a login as far as the platform's door, by redirects or by the link or form on it."""
    while reply.is_redirect and not reply.headers["location"].startswith(auth_url):
        reply = browser.get(reply.headers["location"], follow_redirects=False)
    if reply.is_redirect:
        return dict(parse_qsl(urlsplit(reply.headers["location"]).query))
    for tag in BeautifulSoup(reply.text, "html.parser").find_all():
        for address in tag.attrs.values():
            if isinstance(address, str) and address.startswith(auth_url):
                fields = {field["name"]: field["value"] for field in tag.select("input[name]")}
                return dict(parse_qsl(urlsplit(address).query)) | fields
    raise AssertionError(f"The login did not lead to the platform: {reply.status_code} {reply.text}")


def _deep_linking_settings(platform, course):
    query = f"course={course.id}&id={platform.deployment_id}&sesskey=Zr81mQ"
    return {
        "accept_types": ["ltiResourceLink"],
        "accept_presentation_document_targets": ["frame", "iframe", "window"],
        "accept_copy_advice": False,
        "accept_multiple": True,
        "accept_unsigned": False,
        "auto_create": False,
        "can_confirm": False,
        "deep_link_return_url": f"{platform.url}/mod/lti/contentitem_return.php?{query}",
        "title": "",
        "text": "",
    } | ({"data": platform.deep_link_data} if platform.deep_link_data else {})


def _deep_linking(tool):
    return next((one for one in tool[TOOL].get("messages", ()) if one["type"] == "LtiDeepLinkingRequest"), {})


def _domain(address):
    """The port counts; a leading www does not."""
    return re.sub(r"^(https?://)?(www\.)?", "", address).partition("/")[0]
