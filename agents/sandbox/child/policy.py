"""The first wall: RestrictedPython's policy, opened up until ordinary Python works."""

import __future__

import ast
from types import CodeType
from typing import Any, NoReturn, cast

from RestrictedPython.transformer import RestrictingNodeTransformer

from . import guards, hints, modules
from .channel import FILENAME

# Not identifiers, so a script can neither name nor replace them.
ENTRY, GUARD, LIMITS, EXHAUSTED, CAUGHT = "<script>", "<guard>", "<limits>", "<exhausted>", "<caught>"

_WITHHELD = {"open", "eval", "exec", "compile", "input", "globals", "locals", "vars", "breakpoint"}
# RestrictedPython refuses some of these, and wraps the rest in guards that protect objects which scripts never get.
_LEFT_AS_WRITTEN = (
    *("Assign", "AugAssign", "Call", "For", "comprehension", "Subscript", "Match", "match_case", "MatchAs"),
    *("MatchMapping", "MatchOr", "MatchSequence", "MatchSingleton", "MatchStar", "MatchValue"),
)


class NotAllowedError(Exception):
    def __init__(self, message: str, line: int | None) -> None:
        super().__init__(message)
        self.line = line


def _name(name: str) -> ast.Name:
    return ast.Name(name, ast.Load())


def _noting_limits(body: list[ast.stmt]) -> list[ast.stmt]:
    """Records a passed limit before the script's own handlers see it. It calls nothing: there may be no room to."""
    note = ast.Assign([ast.Subscript(_name(EXHAUSTED), ast.Constant(0), ast.Store())], _name(CAUGHT))
    return [
        ast.copy_location(
            ast.Try(body, [ast.ExceptHandler(_name(LIMITS), CAUGHT, [note, ast.Raise()])], [], []), body[0]
        )
    ]


class _Policy(RestrictingNodeTransformer):
    """A kind of statement that neither this class nor its base knows is refused."""

    def __init__(self) -> None:
        super().__init__()
        self.flags = 0
        self._function_depth = 0
        self._class_fields: list[ast.stmt] = []

    def visit(self, node: ast.AST) -> Any:
        return self.node_contents_visit(node) if type(node).__name__ in _LEFT_AS_WRITTEN else super().visit(node)

    def error(self, node: ast.AST, info: str) -> NoReturn:
        raise NotAllowedError(info, getattr(node, "lineno", None))

    def not_allowed(self, node: ast.AST) -> NoReturn:
        self.error(node, f"Scripts cannot use this kind of statement ({type(node).__name__}).")

    def check_name(self, node: ast.AST, name: str | None, allow_magic_methods: bool = False) -> None:
        if name and guards.is_internal(name):
            self.error(node, guards.refusal(name))

    def visit_Name(self, node: ast.Name) -> ast.AST:
        self.check_name(node, node.id)
        return node

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        if guards.is_forbidden_attribute(node.attr):
            self.error(node, guards.refusal(node.attr))
        self.node_contents_visit(node)
        if guards.needs_guard(node.attr):
            node.value = ast.copy_location(ast.Call(_name(GUARD), [node.value, ast.Constant(node.attr)], []), node)
        return node

    def visit_MatchClass(self, node: ast.MatchClass) -> Any:
        for name in node.kwd_attrs:
            if guards.is_forbidden_attribute(name) or guards.needs_guard(name):
                self.error(node, guards.refusal(name))
        return self.node_contents_visit(node)

    def visit_Nonlocal(self, node: ast.Nonlocal) -> ast.AST:
        return node

    def visit_ClassDef(self, node: ast.ClassDef) -> Any:
        self.check_name(node, node.name)
        if any(keyword.arg in ("metaclass", None) for keyword in node.keywords):
            self.error(node, guards.refusal("metaclass"))
        self._class_fields += node.body
        return self.node_contents_visit(node)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> Any:
        if node in self._class_fields:
            return self.node_contents_visit(node)
        # The script's own names are global, and Python refuses to annotate those inside a function.
        return self.visit(ast.copy_location(ast.Assign([node.target], node.value) if node.value else ast.Pass(), node))

    def visit_FunctionDef(self, node: ast.FunctionDef) -> Any:
        self._function_depth += 1
        visited = super().visit_FunctionDef(node)
        self._function_depth -= 1
        return visited

    def visit_Return(self, node: ast.Return) -> ast.AST:
        self.node_contents_visit(node)
        if not self._function_depth:
            node.value = ast.Tuple([node.value or ast.Constant(None), ast.Constant(node.lineno)], ast.Load())
        return node

    def visit_Yield(self, node: ast.Yield | ast.YieldFrom) -> Any:
        if not self._function_depth:
            self.error(node, "“yield” works only inside a function; use “return”.")
        return self.node_contents_visit(node)

    visit_YieldFrom = visit_Yield

    def visit_Try(self, node: ast.Try) -> ast.AST:
        self.node_contents_visit(node)
        node.body = _noting_limits(node.body)
        if node.handlers and node.finalbody:
            # A `finally` that returns would also swallow what the handlers raise.
            inner = ast.copy_location(ast.Try(node.body, node.handlers, node.orelse, []), node)
            node.body, node.handlers, node.orelse = _noting_limits([inner]), [], []
        return node

    def visit_With(self, node: ast.With) -> ast.AST:
        self.node_contents_visit(node)
        node.body = _noting_limits(node.body)
        return node

    def visit_Import(self, node: ast.Import) -> ast.AST:
        for alias in node.names:
            self._check_module(node, alias.name)
            self.check_name(node, alias.asname)
        return node

    def visit_ImportFrom(self, node: ast.ImportFrom) -> ast.AST:
        module = "." * node.level + (node.module or "")
        if module == "__future__":
            if any(alias.name == "annotations" for alias in node.names):
                self.flags = __future__.annotations.compiler_flag
            return ast.copy_location(ast.Pass(), node)
        self._check_module(node, module)
        offered = modules.offered(module)
        if node.names[0].name == "*":
            node.names = [ast.alias(name) for name in offered]
        for alias in node.names:
            if alias.name not in offered:
                self.error(node, f"Scripts cannot import “{alias.name}” from {module}.")
            self.check_name(node, alias.asname)
        return node

    def _check_module(self, node: ast.AST, name: str) -> None:
        if name not in modules.FACADES:
            self.error(node, hints.refused_import(name))


def _bound_name(node: ast.AST) -> str | None:
    if isinstance(node, ast.Name):
        return None if isinstance(node.ctx, ast.Load) else node.id
    if isinstance(node, ast.alias):
        return node.asname or node.name.partition(".")[0]
    return getattr(node, "name", None) or getattr(node, "rest", None)


def _as_function(body: list[ast.stmt]) -> ast.Module:
    """A function, so that it can return; with global names, so that it otherwise behaves as a file does."""
    module = ast.parse("def script(): pass")
    function = cast(ast.FunctionDef, module.body[0])
    function.name, function.body = ENTRY, body or function.body
    nodes = [node for statement in body for node in ast.walk(statement)]
    bound = {name for node in nodes if (name := _bound_name(node))}
    withheld = _WITHHELD - bound - {node.arg for node in nodes if isinstance(node, ast.arg)}
    for node in nodes:
        if isinstance(node, ast.Name) and node.id in withheld:
            raise NotAllowedError(guards.refusal(node.id), node.lineno)
    enclosed = {name for node in nodes if isinstance(node, ast.Nonlocal) for name in node.names}
    enclosed -= {name for node in nodes if isinstance(node, ast.Global) for name in node.names}
    if shared := sorted(bound - enclosed - {CAUGHT}):
        function.body.insert(0, ast.Global(shared))
    return ast.fix_missing_locations(module)


def compile_script(code: str) -> CodeType:
    """Code that defines the function ENTRY. That gives (value, line), or None if it meets no `return`."""
    try:
        policy = _Policy()
        tree = policy.node_contents_visit(ast.parse(code, FILENAME))
        return cast(CodeType, compile(_as_function(tree.body), FILENAME, "exec", policy.flags, dont_inherit=True))
    except SyntaxError as error:
        raise NotAllowedError(f"The script is not valid Python: {error.msg.rstrip('.')}.", error.lineno) from None
    except ValueError:
        raise NotAllowedError("The script holds a character that Python cannot read.", None) from None
    except RecursionError:
        raise NotAllowedError("The script is nested too deeply.", None) from None
