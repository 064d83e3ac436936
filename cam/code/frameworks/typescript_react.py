"""React's wrappers give back the function that they are passed, so a variable set to one defines that function."""

from cam.code.languages.typescript.imports import ScriptWalker


class ReactWalker(ScriptWalker):
    def is_wrapper(self, callee: str) -> bool:
        return callee.endswith(("memo", "forwardRef", "useCallback")) or super().is_wrapper(callee)


OVERRIDES = (ReactWalker,)
