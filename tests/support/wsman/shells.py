"""What each action does to the shells and their commands."""

import base64
import os
import threading

from cmd_exe import Cmd
from soap import SHELL, Fault, new_id

MOST_SHELLS = 30  # Windows' default for MaxShellsPerUser.

# Past this, a command waits until its output is asked for.
MOST_OUTPUT_HELD = 256 * 1024


def in_background(work, *arguments):
    threading.Thread(target=work, args=arguments, daemon=True).start()


class Command:
    def __init__(self, line, folder, environment):
        self.id = new_id()
        self.changed = threading.Condition()
        self.output = {"stdout": b"", "stderr": b""}
        self.open_outputs = set(self.output)
        self.status = None
        self.is_writing = self.is_killed = False
        their_input, self.input = os.pipe()
        (output, their_output), (errors, their_errors) = os.pipe(), os.pipe()
        files = (their_input, their_output, their_errors)
        self.cmd = Cmd(folder, environment, files)
        in_background(self.run, line, files)
        in_background(self.gather, "stdout", output)
        in_background(self.gather, "stderr", errors)

    def run(self, line, files):
        status = self.cmd.run(line)
        for file in files:
            os.close(file)
        with self.changed:
            self.status = status
            self.changed.notify_all()

    def gather(self, name, pipe):
        def has_room():
            return self.is_killed or len(self.output[name]) < MOST_OUTPUT_HELD

        while piece := os.read(pipe, 65536):
            with self.changed:
                self.changed.wait_for(has_room)
                self.output[name] += piece
                self.changed.notify_all()
        os.close(pipe)
        with self.changed:
            self.open_outputs.remove(name)
            self.changed.notify_all()

    def write(self, data, is_last):
        try:
            while data:
                data = data[os.write(self.input, data) :]
        except BrokenPipeError:
            is_last = True
        with self.changed:
            if is_last:
                self.close_input()
            self.is_writing = False
            self.changed.notify_all()

    def close_input(self):
        if self.input is not None:
            os.close(self.input)
        self.input = None

    def send(self, data, is_last, timeout):
        """A write that outlasts the timeout goes on, and meanwhile the command is busy."""
        with self.changed:
            if self.is_writing:
                raise Fault("busy")
            if self.input is None or self.status is not None:
                raise Fault("pipe-closed")
            self.is_writing = True
            in_background(self.write, data, is_last)
            if not self.changed.wait_for(lambda: not self.is_writing, timeout):
                raise Fault("timed-out")

    def has_ended(self):
        return self.status is not None and not self.open_outputs

    def receive(self, room, timeout):
        with self.changed:
            if not self.changed.wait_for(
                lambda: any(self.output.values()) or self.has_ended(), timeout
            ):
                raise Fault("timed-out")
            xml = ""
            for name, held in self.output.items():
                piece, self.output[name] = held[:room], held[room:]
                room -= len(piece)
                if piece:
                    xml += self.stream(name, "", base64.b64encode(piece).decode())
            self.changed.notify_all()
            state = f'<rsp:CommandState CommandId="{self.id}" State="{SHELL}/CommandState/'
            if any(self.output.values()) or not self.has_ended():
                return f'{xml}{state}Running"></rsp:CommandState>'
            xml += "".join(self.stream(name, ' End="true"', "") for name in self.output)
            status = self.status & 0xFFFFFFFF
            return f'{xml}{state}Done"><rsp:ExitCode>{status}</rsp:ExitCode></rsp:CommandState>'

    def stream(self, name, end, text):
        return f'<rsp:Stream Name="{name}" CommandId="{self.id}"{end}>{text}</rsp:Stream>'

    def kill(self):
        self.cmd.kill()
        with self.changed:
            self.is_killed = True
            self.changed.notify_all()
            self.changed.wait_for(lambda: self.status is not None)
            if not self.is_writing:
                self.close_input()


class Shells:
    """Each shell has one command at a time, which must be terminated before the next."""

    def __init__(self, folder, environment):
        self.folder, self.environment = folder, environment
        self.commands = {}
        self.code_pages = {}

    def act(self, request):
        actions = {
            "Create": self.create,
            "Delete": self.delete,
            "Command": self.start,
            "Send": self.send,
            "Receive": self.receive,
            "Signal": self.signal,
        }
        if request.action != "Create" and request.shell_id() not in self.commands:
            raise Fault("no-shell")
        return actions[request.action](request)

    def end_all(self):
        for command in filter(None, list(self.commands.values())):
            command.kill()

    def command_of(self, request, element):
        command = self.commands.get(request.shell_id())
        if command is None or command.id != element.get("CommandId"):
            raise Fault("invalid")
        return command

    def create(self, request):
        request.body("rsp:Shell/rsp:OutputStreams")
        if len(self.commands) >= MOST_SHELLS:
            raise Fault("too-many-shells")
        shell = new_id()
        self.commands[shell] = None
        self.code_pages[shell] = request.option("WINRS_CODEPAGE")
        return (
            "<x:ResourceCreated><a:Address>http://127.0.0.1/wsman</a:Address>"
            f"<a:ReferenceParameters><w:ResourceURI>{SHELL}/cmd</w:ResourceURI>"
            f'<w:SelectorSet><w:Selector Name="ShellId">{shell}</w:Selector></w:SelectorSet>'
            "</a:ReferenceParameters></x:ResourceCreated>"
        )

    def delete(self, request):
        if command := self.commands.pop(request.shell_id()):
            command.kill()
        return ""

    def start(self, request):
        shell = request.shell_id()
        if self.commands[shell]:
            raise Fault("busy")
        line = " ".join(word.text or "" for word in request.body("rsp:CommandLine"))
        if self.code_pages[shell] != "65001":
            line = line.encode("ascii", "replace").decode()
        command = self.commands[shell] = Command(line, self.folder, self.environment)
        return (
            "<rsp:CommandResponse>"
            f"<rsp:CommandId>{command.id}</rsp:CommandId>"
            "</rsp:CommandResponse>"
        )

    def send(self, request):
        stream = request.body("rsp:Send/rsp:Stream[@Name='stdin']")
        data = base64.b64decode(stream.text or "", validate=True)
        is_last = stream.get("End", "").lower() == "true"
        self.command_of(request, stream).send(data, is_last, request.timeout())
        return "<rsp:SendResponse/>"

    def receive(self, request):
        command = self.command_of(request, request.body("rsp:Receive/rsp:DesiredStream"))
        room = (request.largest_answer() - 4096) * 3 // 4
        return (
            f"<rsp:ReceiveResponse>{command.receive(room, request.timeout())}</rsp:ReceiveResponse>"
        )

    def signal(self, request):
        command = self.command_of(request, request.body("rsp:Signal"))
        command.kill()
        if request.body("rsp:Signal/rsp:Code").text.lower() == SHELL + "/signal/terminate":
            self.commands[request.shell_id()] = None
        return "<rsp:SignalResponse/>"
