"""Stands before moto, and adds what EC2 does and moto does not: client tokens, groups that are in
use, and, when a test asks for them, refusals, lost answers, small pages and stale lists."""

import contextlib
import http.client
import threading
import urllib.parse
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from xml.etree import ElementTree

from checks import Refusal, check_fields, check_signature

LISTS = {
    "DescribeInstances": "reservationSet",
    "DescribeSecurityGroups": "securityGroupInfo",
    "DescribeInstanceTypes": "instanceTypeSet",
}


class Front(ThreadingHTTPServer):
    def __init__(self, moto_port, client, machines):
        super().__init__(("127.0.0.1", 0), Handler)
        self.moto_port, self.client, self.machines = moto_port, client, machines
        self.changed = threading.Condition()
        self.requests = []
        self.launches = {}  # By client token: the fields, and the instance.
        self.old_groups = {}  # By id: how it looked, and for how many more lists.

        # A test may set these.
        self.keys = {"TESTKEY": {"secret": "test/secret+key"}}
        self.faults = []  # Each is for the next request of its action.
        self.page_size = 0
        self.lag = 0  # How many lists each change is missing from.
        self.unlisted = {}  # By id: from how many more lists it is missing.

    def take_fault(self, action):
        for fault in self.faults:
            if fault["action"] == action:
                self.faults.remove(fault)
                self.changed.notify_all()
                return fault
        return {}

    def answer(self, action, fields, headers):
        if action in LISTS:
            return self.answer_list(action, fields, headers)
        if action == "RunInstances":
            return self.run_instance(fields, headers)
        if action == "DeleteSecurityGroup" and self.users_of(fields["GroupId"]):
            raise Refusal("DependencyViolation")
        if action.endswith("SecurityGroupIngress") and self.lag:
            group = {"GroupId.1": fields["GroupId"]}
            old = self.ask("DescribeSecurityGroups", group, headers).find("*/item")
            self.old_groups.setdefault(fields["GroupId"], [old, self.lag])
        answer = self.ask(action, fields, headers)
        if action == "CreateSecurityGroup":
            self.unlisted[answer.findtext("groupId")] = self.lag
        if action == "TerminateInstances":
            self.machines.end(fields["InstanceId.1"])
        return answer

    def ask(self, action, fields, headers):
        form = urllib.parse.urlencode({"Action": action, "Version": "2016-11-15"} | fields)
        moto = http.client.HTTPConnection("127.0.0.1", self.moto_port)
        moto.request("POST", "/", form, headers)
        response = moto.getresponse()
        answer = ElementTree.fromstring(response.read())
        moto.close()
        for element in answer.iter():
            element.tag = element.tag.rpartition("}")[2]
        if response.status != 200:
            error = answer.find("Errors/Error")
            raise Refusal(error.findtext("Code"), error.findtext("Message"), response.status)
        return answer

    def users_of(self, group):
        listed = self.client.describe_instances()["Reservations"]
        return [
            instance
            for reservation in listed
            for instance in reservation["Instances"]
            if instance["State"]["Name"] != "terminated"
            for interface in instance["NetworkInterfaces"]
            if group in [each["GroupId"] for each in interface["Groups"]]
        ]

    def run_instance(self, fields, headers):
        token = fields["ClientToken"]
        if token not in self.launches:
            answer = self.ask("RunInstances", fields, headers)
            instance = answer.find("instancesSet/item")
            self.launches[token] = (fields, answer)
            self.unlisted[instance.findtext("instanceId")] = self.lag
            self.machines.launch(instance, fields["UserData"])
        first_fields, answer = self.launches[token]
        if fields != first_fields:
            raise Refusal("IdempotentParameterMismatch")
        instance = {"InstanceId.1": answer.findtext("instancesSet/item/instanceId")}
        state = self.ask("DescribeInstances", instance, headers).find(".//instanceState/name")
        if state.text == "terminated":
            raise Refusal("IdempotentInstanceTerminated")
        return answer

    def answer_list(self, action, fields, headers):
        whole = {k: v for k, v in fields.items() if k != "NextToken"}
        answer = self.ask(action, whole, headers)
        listed = answer.find(LISTS[action])
        items = [seen for item in listed if (seen := self.as_seen(item)) is not None]
        if "InstanceId.1" in fields and not items:
            raise Refusal("InvalidInstanceID.NotFound")

        if self.page_size and "InstanceId.1" not in fields:
            # The first page is empty, as EC2's may be.
            end = int(fields.get("NextToken", "+/=0").removeprefix("+/="))
            if end < len(items):
                ElementTree.SubElement(answer, "nextToken").text = f"+/={end + self.page_size}"
            items = items[max(0, end - self.page_size) : end]
        listed[:] = items
        return answer

    def as_seen(self, item):
        name = item.findtext("groupId") or item.findtext("instancesSet/item/instanceId")
        if self.unlisted.get(name):
            self.unlisted[name] -= 1
            return None
        if name in self.old_groups:
            item, left = self.old_groups.pop(name)
            if left > 1:
                self.old_groups[name] = [item, left - 1]
        return item


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with contextlib.suppress(ConnectionError):  # Tests cut requests short.
            super().handle()

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        with self.server.changed:
            status, answer, fault = self.judge(body)
        if fault.get("then") == "stall":
            self.rfile.read()  # Until the client goes.
        if "then" in fault:
            self.close_connection = True
            return
        self.send_response(status)
        self.send_header("Content-Length", str(len(answer)))
        self.end_headers()
        self.wfile.write(answer)

    def judge(self, body):
        front, fault = self.server, {}
        fields = dict(urllib.parse.parse_qsl(body.decode(), keep_blank_values=True))
        front.requests.append(dict(fields))
        action, _ = fields.pop("Action"), fields.pop("Version")
        try:
            key = check_signature(self.path, self.headers, body, front.keys)
            check_fields(front.client.meta.service_model, action, fields)
            fault = front.take_fault(action)
            if "page" in fault:
                return fault["status"], fault["page"].encode(), fault
            if "code" in fault:
                raise Refusal(fault["code"], status=fault.get("status", 400))
            headers = {name: self.headers[name] for name in ("Authorization", "Content-Type")}
            if "account" in key:
                headers["x-moto-account-id"] = key["account"]
            return 200, ElementTree.tostring(front.answer(action, fields, headers)), fault
        except Refusal as refusal:
            answer = ElementTree.fromstring("<Response><Errors><Error/></Errors></Response>")
            ElementTree.SubElement(answer[0][0], "Code").text = refusal.code
            ElementTree.SubElement(answer[0][0], "Message").text = refusal.message
            return refusal.status, ElementTree.tostring(answer), fault

    def log_message(self, *_):
        pass
