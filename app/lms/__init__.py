"""Ascertain as an LTI 1.3 tool.

| Route | Is |
|---|---|
| `GET /lti/jwks` | Our public keys. |
| `GET`, `POST /lti/login` | Where a platform begins a launch. |
| `POST /lti/launch` | The redirect URI, and the target of every link. Deep Linking comes here too. |
| `GET /lti/register?invitation=` | Dynamic Registration. The platform adds its own parameters. |
| `POST /lti/pick/{secret}` | The teacher's choice: `instrument`, `grading`, `attempts`, `minutes`, `shows_result`. |
| `/lti/sit/{secret}` | A student's test, with no cookie. |
| `GET /lti/login/{state}` | In a frame, finds out whether the cookie was kept. If not, it tries session storage. |
| `GET /lti/enter/{secret}` | A teacher's one-time way to the pages of their course. |
| `/platforms` | The administrator's page: registration by hand, invitations, key rotation. |
| `/api/v1/platforms` | The same over REST. |

A link's custom parameters have the names of the teacher's choices.
"""
