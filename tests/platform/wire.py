"""What travels between a platform and a tool. Tokens are made and read by hand, so that they share no library with
the product, and so that a test can make ones that no library would."""

import base64
import hmac
import json
from dataclasses import dataclass
from functools import cache
from urllib.parse import parse_qsl

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import padding, rsa

LTI = "https://purl.imsglobal.org/spec/lti/claim/"
DEEP = "https://purl.imsglobal.org/spec/lti-dl/claim/"
GRADES = "https://purl.imsglobal.org/spec/lti-ags/claim/endpoint"
ROSTER = "https://purl.imsglobal.org/spec/lti-nrps/claim/namesroleservice"
TOOL = "https://purl.imsglobal.org/spec/lti-tool-configuration"
MEMBERSHIP = "http://purl.imsglobal.org/vocab/lis/v2/membership#"
SCOPES = {
    name: f"https://purl.imsglobal.org/spec/lti-ags/scope/{name}"
    for name in ("lineitem", "lineitem.readonly", "result.readonly", "score")
} | {"roster": "https://purl.imsglobal.org/spec/lti-nrps/scope/contextmembership.readonly"}


class RefusalError(Exception):
    def __init__(self, status, reason):
        super().__init__(reason)
        self.status, self.reason = status, reason


def require(condition, reason, status=400):
    if not condition:
        raise RefusalError(status, reason)


@dataclass
class Call:
    """A request that the platform received, and the status that it answered."""

    method: str
    path: str
    query: dict
    headers: dict
    body: bytes
    status: int = 0

    @property
    def fields(self):
        return self.query | dict(parse_qsl(self.body.decode(), keep_blank_values=True))

    @property
    def json(self):
        return json.loads(self.body)

    @property
    def bearer(self):
        scheme, _, token = self.headers.get("authorization", "").partition(" ")
        return token if scheme == "Bearer" else None


@cache
def private_key(number):
    """Keys are slow to make, so every platform has the same series of them."""
    return rsa.generate_private_key(65537, 2048)


def public_jwk(key, kid):
    numbers = key.public_key().public_numbers()
    n, e = (_encoded(value.to_bytes((value.bit_length() + 7) // 8)) for value in (numbers.n, numbers.e))
    return {"kty": "RSA", "alg": "RS256", "kid": kid, "e": e, "n": n, "use": "sig"}


def sign(header, claims, key):
    """HS256 takes the public key as its secret, which is what would fool a tool that believed the header."""
    message = ".".join(_encoded(json.dumps(part).encode()) for part in (header, claims)).encode()
    signature = b""
    if header.get("alg") == "RS256":
        signature = key.sign(message, padding.PKCS1v15(), hashes.SHA256())
    elif header.get("alg") == "HS256":
        pem = key.public_key().public_bytes(serialization.Encoding.PEM, serialization.PublicFormat.SubjectPublicKeyInfo)
        signature = hmac.digest(pem, message, "sha256")
    return f"{message.decode()}.{_encoded(signature)}"


def read(token):
    """The header and the claims, unverified."""
    require(token.count(".") == 2, "not a JWT")
    return [json.loads(_decoded(part)) for part in token.split(".")[:2]]


def is_signed_by(token, jwk):
    message, _, signature = token.rpartition(".")
    key = rsa.RSAPublicNumbers(*(int.from_bytes(_decoded(jwk[part])) for part in "en")).public_key()
    try:
        key.verify(_decoded(signature), message.encode(), padding.PKCS1v15(), hashes.SHA256())
    except InvalidSignature:
        return False
    return True


def _encoded(data):
    return base64.urlsafe_b64encode(data).rstrip(b"=").decode()


def _decoded(text):
    return base64.urlsafe_b64decode(text + "=" * (-len(text) % 4))
