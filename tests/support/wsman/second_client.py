"""Proves the server with pywinrm, which is known to work with Windows. Run it under `windows`."""

import os
import unittest
from pathlib import Path

import winrm
from winrm.exceptions import InvalidCredentialsError, WinRMError

FOLDER = Path(os.environ["WINDOWS"])

# These would win over the certificate that a session is given.
for variable in ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"):
    os.environ.pop(variable, None)


def session(listener, transport, password=os.environ["WINRM_PASSWORD"], **options):
    scheme = "https" if listener == "HTTPS" else "http"
    url = f"{scheme}://127.0.0.1:{os.environ[f'WINRM_{listener}_PORT']}/wsman"
    account = (os.environ["WINRM_USER"], password)
    trusted = str(FOLDER / "ca.pem")
    return winrm.Session(url, account, transport=transport, ca_trust_path=trusted, **options)


class SecondClient(unittest.TestCase):
    def test_each_way_to_log_in(self):
        for way in [("HTTPS", "ssl"), ("HTTPS", "ntlm"), ("HTTP", "basic"), ("STRICT", "ntlm")]:
            with self.subTest(way):
                result = session(*way).run_cmd("echo", ["out&", "echo err>&2&", "exit 3"])
                self.assertEqual(
                    (result.std_out, result.std_err, result.status_code),
                    (b"out\r\n", b"err\r\n", 3),
                )
                with self.assertRaises(InvalidCredentialsError):
                    session(*way, password="wrong").run_cmd("exit 0")

    def test_unencrypted_messages_are_refused(self):
        for transport in ("basic", "ntlm"):
            with self.assertRaises(InvalidCredentialsError):
                session("STRICT", transport, message_encryption="never").run_cmd("exit 0")

    def test_powershell_across_operation_timeouts(self):
        host = session("HTTPS", "ntlm", operation_timeout_sec=1)
        result = host.run_ps("Start-Sleep 2; 6 * 7; exit 5")
        self.assertEqual((result.std_out, result.status_code), (b"42\n", 5))
        self.assertIn("Receive timed-out", (FOLDER / "log").read_text())

    def test_output_larger_than_an_envelope(self):
        result = session("STRICT", "ntlm").run_cmd("head -c 400000 /dev/zero")
        self.assertEqual(result.std_out, bytes(400000))

    def test_limits(self):
        host = session("HTTP", "basic")
        self.assertIn(b"too long", host.run_cmd("echo " + "x" * 8191).std_err)
        with self.assertRaisesRegex(WinRMError, "EncodingLimit"):
            host.run_cmd("echo " + "x" * 160000)


if __name__ == "__main__":
    unittest.main(warnings="ignore")
