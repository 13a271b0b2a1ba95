"""A little of cmd.exe: %VARIABLES%, quotes, carets, & && ||, >&2, and a few of its commands."""

import contextlib
import os
import re
import signal
import subprocess
import sys
import threading

LONGEST_LINE = 8191
PREFIX = r"C:\Windows\system32\cmd.exe /C "


class Exit(Exception):
    pass


def split_commands(line):
    """Gives each command with the operator before it, and whether it writes to the errors."""
    operator, text, to_errors = "&", "", False
    for token in re.findall(r'"[^"]*"?|\^.?|1?>&2|&&|\|\||.', line) + ["&"]:
        if token in ("&", "&&", "||"):
            yield operator, text.lstrip(" @"), to_errors
            operator, text, to_errors = token, "", False
        elif token.endswith(">&2") and not token.startswith('"'):
            to_errors = True
        elif token in ("|", "<", ">"):
            raise SyntaxError(f"This stand-in for cmd.exe has no {token}.")
        else:
            text += token.removeprefix("^")


def split_arguments(text):
    """As Microsoft's C runtime does."""
    arguments, word, is_quoted = [], None, False
    for backslashes, quote, other in re.findall(r'(\\*)(")|(.)', text):
        if other in (" ", "\t") and not is_quoted:
            arguments.append(word)
            word = None
            continue
        word = (word or "") + other + backslashes[: len(backslashes) // 2]
        if len(backslashes) % 2:
            word += '"'
        elif quote:
            is_quoted = not is_quoted
    return [argument for argument in [*arguments, word] if argument is not None]


class Cmd:
    def __init__(self, folder, environment, files):
        self.folder, self.environment = folder, environment
        self.input, self.output, self.errors = files
        self.status = 0
        self.lock = threading.Lock()
        self.process = None
        self.is_killed = False

    def run(self, line):
        if len(PREFIX + line) > LONGEST_LINE:
            self.fail("The command line is too long.")
            return self.status
        with contextlib.suppress(Exit):
            self.run_line(line.partition("\n")[0])
        return self.status

    def kill(self):
        with self.lock, contextlib.suppress(ProcessLookupError):
            self.is_killed = True
            if self.process and self.process.returncode is None:
                os.killpg(self.process.pid, signal.SIGKILL)

    def run_line(self, line):
        line = re.sub(r"%([^%]+)%", lambda name: self.environment.get(name[1], name[0]), line)
        try:
            for operator, text, to_errors in list(split_commands(line)):
                if text and (operator == "&" or (operator == "&&") == (self.status == 0)):
                    self.run_command(text, self.errors if to_errors else self.output)
        except (SyntaxError, OSError) as error:
            self.fail(str(error))

    def run_command(self, text, output):
        name, *arguments = split_arguments(text)
        name, rest = name.lower(), text.partition(" ")[2]
        if name == "echo":
            if rest != "off":
                os.write(output, f"{rest}\r\n".encode())
            self.status = 0
        elif name == "exit":
            self.status = int(arguments[-1])
            raise Exit
        elif name == "del":
            os.unlink(self.path(arguments[-1]))
            self.status = 0
        elif name == "call":
            self.run_batch(arguments[0], re.findall(r'"[^"]*"|\S+', rest))
        elif name in ("cmd", "cmd.exe"):
            self.run_line(re.sub(r"(?i)^(/[a-z] +)*?/c +", "", rest))
        else:
            self.run_program(split_arguments(text), output)

    def run_batch(self, path, words):
        with open(self.path(path), encoding="utf-8", newline="") as file:
            text = re.sub(r"%([0-9])", lambda at: (words + [""] * 9)[int(at[1])], file.read())
        for line in text.split("\r\n"):
            self.run_line(line)

    def run_program(self, argv, output):
        with self.lock:
            if self.is_killed:
                raise Exit
            try:
                self.process = subprocess.Popen(
                    argv,
                    cwd=self.folder,
                    env=self.environment,
                    stdin=self.input,
                    stdout=output,
                    stderr=self.errors,
                    start_new_session=True,
                )
            except FileNotFoundError:
                self.fail(f"'{argv[0]}' is not recognized as an internal or external command.")
                return
        self.status = self.process.wait()

    def path(self, text):
        return os.path.join(self.folder, text.replace("\\", "/"))

    def fail(self, message):
        os.write(self.errors, f"{message}\r\n".encode())
        self.status = 1


if __name__ == "__main__":
    # Here a program gets words, and not a line. One word after /c is taken as the line.
    start = [word.lower() for word in sys.argv].index("/c") + 1
    given = sys.argv[start:]
    whole = given[0] if len(given) == 1 else subprocess.list2cmdline(given)
    sys.exit(Cmd(os.getcwd(), dict(os.environ), (0, 1, 2)).run(whole))
