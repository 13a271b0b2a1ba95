"""The envelopes of a remote shell, shaped like those that Windows sends."""

import re
import uuid
from xml.etree import ElementTree

SHELL = "http://schemas.microsoft.com/wbem/wsman/1/windows/shell"
NAMESPACES = {
    "s": "http://www.w3.org/2003/05/soap-envelope",
    "a": "http://schemas.xmlsoap.org/ws/2004/08/addressing",
    "x": "http://schemas.xmlsoap.org/ws/2004/09/transfer",
    "w": "http://schemas.dmtf.org/wbem/wsman/1/wsman.xsd",
    "f": "http://schemas.microsoft.com/wbem/wsman/1/wsmanfault",
    "rsp": SHELL,
}

# The default of MaxEnvelopeSizekb before Windows Server 2012, which is the smallest.
LARGEST_ENVELOPE = 150 * 1024

FAULTS = {
    "access-denied": (5, "AccessDenied", "Access is denied."),
    "invalid": (87, "InvalidParameter", "The parameter is incorrect."),
    "busy": (170, "InternalError", "The requested resource is in use."),
    "pipe-closed": (232, "InternalError", "The pipe is being closed."),
    "timed-out": (0x80338029, "TimedOut", "The operation did not end within OperationTimeout."),
    "no-shell": (0x8033805B, "InvalidSelectors", "The shell was not found on the server."),
    "too-large": (0x80338111, "EncodingLimit", "The request is larger than MaxEnvelopeSize."),
    "too-many-shells": (0x803381A5, "QuotaLimit", "This user may open no more shells."),
    "too-many-operations": (0x803381A6, "QuotaLimit", "This user may start no more operations."),
}


class Fault(Exception):
    def __init__(self, name):
        super().__init__(name)
        self.name = name

    def body(self):
        code, subcode, reason = FAULTS[self.name]
        return (
            "<s:Fault><s:Code><s:Value>s:Receiver</s:Value>"
            f"<s:Subcode><s:Value>w:{subcode}</s:Value></s:Subcode></s:Code>"
            f'<s:Reason><s:Text xml:lang="en-US">{reason} </s:Text></s:Reason>'
            f'<s:Detail><f:WSManFault Code="{code}" Machine="127.0.0.1">'
            f"<f:Message>{reason} </f:Message></f:WSManFault></s:Detail></s:Fault>"
        )


class Request:
    def __init__(self, envelope):
        self.size = len(envelope)
        self.root = ElementTree.fromstring(envelope)
        self.action_uri = self.text("s:Header/a:Action")
        self.action = self.action_uri.rpartition("/")[2]

    def find(self, path):
        return self.root.find(path, NAMESPACES)

    def text(self, path):
        return self.root.findtext(path, "", NAMESPACES)

    def body(self, path):
        element = self.find("s:Body/" + path)
        if element is None:
            raise Fault("invalid")
        return element

    def option(self, name):
        return self.text(f"s:Header/w:OptionSet/w:Option[@Name='{name}']").upper()

    def check(self):
        if self.size > LARGEST_ENVELOPE:
            raise Fault("too-large")
        family = NAMESPACES["x"] if self.action in ("Create", "Delete") else SHELL
        is_valid = (
            self.action_uri == f"{family}/{self.action}"
            and self.text("s:Header/w:ResourceURI") == SHELL + "/cmd"
            and self.text("s:Header/a:To")
            and self.text("s:Header/a:ReplyTo/a:Address").endswith("/role/anonymous")
            and re.fullmatch("uuid:[0-9a-fA-F-]{36}", self.text("s:Header/a:MessageID"))
            and 8192 <= self.largest_answer() <= LARGEST_ENVELOPE
        )
        if not is_valid:
            raise Fault("invalid")

    def shell_id(self):
        return self.text("s:Header/w:SelectorSet/w:Selector[@Name='ShellId']")

    def largest_answer(self):
        return int(self.text("s:Header/w:MaxEnvelopeSize"))

    def timeout(self):
        return float(re.fullmatch(r"PT([0-9.]+)S", self.text("s:Header/w:OperationTimeout"))[1])

    def answer(self, body):
        prefixes = "".join(f' xmlns:{name}="{uri}"' for name, uri in NAMESPACES.items())
        return (
            f'<s:Envelope xml:lang="en-US"{prefixes}><s:Header>'
            f"<a:Action>{self.action_uri}Response</a:Action>"
            f"<a:MessageID>uuid:{new_id()}</a:MessageID>"
            f"<a:To>{NAMESPACES['a']}/role/anonymous</a:To>"
            f"<a:RelatesTo>{self.text('s:Header/a:MessageID')}</a:RelatesTo>"
            f"</s:Header><s:Body>{body}</s:Body></s:Envelope>"
        ).encode()


def new_id():
    return str(uuid.uuid4()).upper()
