"""What EC2 checks of a request and moto does not. botocore is the judge of both."""

import re

from botocore.auth import SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials

AUTHORIZATION = re.compile(
    r"AWS4-HMAC-SHA256 Credential=(?P<key>[^/]+)/\d{8}/(?P<region>[^/]+)/ec2/aws4_request, "
    r"SignedHeaders=(?P<headers>\S+), Signature=(?P<signature>\w+)"
)


class Refusal(Exception):
    def __init__(self, code, message="It is refused.", status=400):
        self.code, self.message, self.status = code, message, status


def check_signature(path, headers, body, keys):
    """Gives the entry of `keys` that signed the request."""
    wrong = Refusal("AuthFailure", "The keys are not valid.", 401)
    given = AUTHORIZATION.fullmatch(headers.get("Authorization", ""))
    key = given and keys.get(given["key"])
    if not key or headers.get("X-Amz-Security-Token") != key.get("token"):
        raise wrong

    names = set(given["headers"].split(";"))
    needed = {"host"} | {name.lower() for name in headers if "x-amz-" in name.lower()}
    if not needed <= names or any(name not in headers for name in names):
        raise wrong
    signed = {name: headers[name] for name in names}
    request = AWSRequest("POST", f"http://{headers['Host']}{path}", signed, body)
    request.context["timestamp"] = headers["X-Amz-Date"]
    signer = SigV4Auth(Credentials(given["key"], key["secret"]), "ec2", given["region"])
    text = signer.string_to_sign(request, signer.canonical_request(request))
    if signer.signature(text, request) != given["signature"]:
        raise wrong
    return key


def name_on_the_wire(name, shape):
    name = shape.serialization.get("queryName") or shape.serialization.get("name", name)
    return name[0].upper() + name[1:]


def shape_of_field(shape, field):
    for step in field.split("."):
        if shape.type_name == "list" and step.isdigit() and step != "0":
            shape = shape.member
            continue
        members = shape.members.items() if shape.type_name == "structure" else []
        found = [each for name, each in members if name_on_the_wire(name, each) == step]
        if not found:
            raise Refusal("UnknownParameter", f"{field} is not known.")
        shape = found[0]
    return shape


def check_fields(service, action, fields):
    """Holds each field's name, type and range, and each filter's name, to the API's description."""
    shape = service.operation_model(action).input_shape
    given = {field.partition(".")[0] for field in fields}
    for name in shape.required_members:
        if name_on_the_wire(name, shape.members[name]) not in given:
            raise Refusal("MissingParameter", f"{name} is missing.")
    for field, value in fields.items():
        leaf = shape_of_field(shape, field)
        is_valid = leaf.type_name == "string"
        if leaf.type_name == "boolean":
            is_valid = value in ("true", "false")
        elif leaf.type_name == "integer":
            limits = leaf.metadata
            is_valid = limits.get("min", -1) <= int(value) <= limits.get("max", 2**31)
        elif re.fullmatch(r"Filter\.\d+\.Name", field):
            name = "tag:&lt;key&gt;" if value.startswith("tag:") else value
            names = shape.members["Filters"].documentation.replace("</code>:", ":")
            is_valid = f"<code>{name}" in names
        if not is_valid:
            raise Refusal("InvalidParameterValue", f"{field} cannot be {value}.")
