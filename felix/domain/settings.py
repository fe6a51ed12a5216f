from pydantic import BaseModel, ConfigDict


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid")

    model: str | None = None
    allow_unsandboxed: bool = False
    demo: bool = False
