"""Who is at the other end of one connection. gss-ntlmssp checks NTLM, and does its encryption."""

import base64
import re
import struct

import gssapi

USER, GUEST, PASSWORD = "Administrator", "guest", "it's $ecret"
DOMAIN = "STANDIN"

PROTOCOL = "application/HTTP-SPNEGO-session-encrypted"
SEALED_TYPE = f'multipart/encrypted;protocol="{PROTOCOL}";boundary="Encrypted Boundary"'
SEALED_START = (
    f"--Encrypted Boundary\r\n\tContent-Type: {PROTOCOL}\r\n"
    "\tOriginalContent: type=application/soap+xml;charset=UTF-8;Length=%d\r\n"
    "--Encrypted Boundary\r\n\tContent-Type: application/octet-stream\r\n"
).encode() + struct.pack("<i", 16)
SEALED_END = b"--Encrypted Boundary--\r\n"


def accounts():
    return "".join(f"{DOMAIN}:{user}:{PASSWORD}\n" for user in (USER, GUEST))


class Login:
    def __init__(self):
        self.context = None

    def check(self, authorization):
        """Gives the user, if there is one yet, and the token to answer with.

        Like WinRM, this has no scheme "NTLM". A login by Negotiate lasts as long as its connection.
        """
        scheme, _, token = authorization.partition(" ")
        if scheme == "Basic":
            user, _, password = base64.b64decode(token).decode().partition(":")
            return (user if user in (USER, GUEST) and password == PASSWORD else None), None
        answer = None
        if scheme == "Negotiate":
            if self.context is None or self.context.complete:
                self.context = gssapi.SecurityContext(usage="accept")
                self.context.__DEFER_STEP_ERRORS__ = False
            try:
                answer = self.context.step(base64.b64decode(token))
            except gssapi.exceptions.GSSError:
                self.context = None
        if self.context is None or not self.context.complete:
            return None, answer
        return str(self.context.initiator_name).rstrip("\0").rpartition("\\")[2], answer

    def unseal(self, body):
        length = int(re.search(rb"Length=(\d+)", body)[1])
        start = SEALED_START % length
        if not body.startswith(start) or not body.endswith(SEALED_END):
            raise ValueError("an encrypted message is malformed")
        message = self.context.unwrap(body[len(start) : -len(SEALED_END)]).message
        if len(message) != length:
            raise ValueError("an encrypted message has the wrong length")
        return message

    def seal(self, message):
        return SEALED_START % len(message) + self.context.wrap(message, True).message + SEALED_END
