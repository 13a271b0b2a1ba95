from ansible.plugins.vars import BaseVarsPlugin


class VarsModule(BaseVarsPlugin):
    def get_vars(self, loader, path, entities):
        return {f"seen_{entity.name}": type(entity).__name__ for entity in entities}
