from agents.sandbox import Sandbox, SandboxError
from studio.lib.spec import FieldError
from studio.lib.text import normalise


async def refuse_bad_pattern(sandbox: Sandbox, field: str, pattern: str) -> None:
    try:
        await sandbox.check_pattern(normalise(pattern))
    except SandboxError as error:
        raise FieldError(field, str(error)) from None


async def search(sandbox: Sandbox, pattern: str, texts: list[str], *, ignore_case: bool = False) -> str | None:
    return await sandbox.search(normalise(pattern), [normalise(text) for text in texts], ignore_case=ignore_case)
