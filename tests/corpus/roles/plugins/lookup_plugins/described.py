from ansible.plugins.lookup import LookupBase


class LookupModule(LookupBase):
    def run(self, terms, variables=None, **options):
        greeting = self._templar.template(variables["greeting"])
        other = variables["hostvars"]["host1"]["inventory_hostname"]
        return [f"{term}{options.get('mark', ':')} {greeting}, {other}" for term in terms]
