from ansible.errors import AnsibleActionFail
from ansible.plugins.action import ActionBase


class ActionModule(ActionBase):
    TRANSFERS_FILES = True

    def run(self, tmp=None, task_vars=None):
        result = super().run(tmp, task_vars)
        if "dest" not in self._task.args:
            raise AnsibleActionFail("dest is required")
        text = self._templar.template(task_vars["greeting"]) + self._task.args["suffix"]
        upload = self._connection._shell.join_path(self._connection._shell.tmpdir, "stamp")
        self._transfer_data(upload, text)
        arguments = {"src": upload, "dest": self._task.args["dest"], "mode": "0640"}
        copied = self._execute_module("ansible.builtin.copy", arguments, task_vars=task_vars)
        source = self._find_needle("templates", "stamp.j2").split("/")[-3]
        return {**result, "changed": copied["changed"], "size": copied["size"], "role": source}
