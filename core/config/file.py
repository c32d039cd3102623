"""The shape of config.yaml."""

from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, field_validator, model_validator

from sqljury.core.config import model_settings
from sqljury.core.config.url_secrets import CREDENTIAL, holds_secret
from sqljury.core.domain.model import ModelKind, Profile
from sqljury.core.errors import BadValueError
from sqljury.core.messages import msg

Variable = Annotated[str, AfterValidator(model_settings.checked_variable)]
Price = Annotated[float, Field(ge=0, allow_inf_nan=False)]
# A heading with nothing under it reads as null.
_MAY_BE_EMPTY = BeforeValidator(lambda value: {} if value is None else value)


def _names_a_model(model: str) -> str:
    model_settings.kind_and_model(model, Path())
    return model


class PricesSection(BaseModel, extra="forbid"):
    input: Price
    output: Price


class ProfileSection(BaseModel, extra="forbid"):
    model: Annotated[str, AfterValidator(_names_a_model)]
    api_base: Annotated[str, AfterValidator(model_settings.checked_url)] | None = None
    key_env: Variable | None = None
    sampling: Annotated[dict[str, Any], _MAY_BE_EMPTY, AfterValidator(model_settings.checked_sampling)] = {}
    prices: PricesSection | None = None
    context_window: Annotated[int, Field(gt=0)] | None = None
    concurrency: Annotated[int, AfterValidator(model_settings.checked_concurrency)] | None = None
    timeout: Annotated[float, Field(gt=0, allow_inf_nan=False)] | None = None

    @model_validator(mode="before")
    @classmethod
    def _holds_no_key(cls, values: object) -> object:
        if isinstance(values, dict) and "api_key" in values:
            raise BadValueError(msg("This profile holds an api_key."), model_settings.USE_KEY_ENV)
        return values

    @model_validator(mode="after")
    def _fits_its_kind(self) -> Self:
        for name in ("api_base", "context_window"):
            if getattr(self, name) and model_settings.kind_and_model(self.model, Path())[0] is not ModelKind.LITELLM:
                raise BadValueError(
                    msg("{name} is only for litellm models.", name=name), msg("Remove it from this profile.")
                )
        return self

    def profile(self, name: str, folder: Path) -> Profile:
        kind, model = model_settings.kind_and_model(self.model, folder)
        settings = self.model_dump(exclude={"model", "prices", "sampling"}, exclude_none=True)
        if self.prices:
            settings |= {"input_price": self.prices.input, "output_price": self.prices.output}
        return Profile(name, model, kind, sampling=self.sampling, **settings)


class DatabaseSection(BaseModel, extra="forbid"):
    url: str
    password_env: Variable | None = None
    read_only_role: bool = False

    @field_validator("url")
    @classmethod
    def _holds_no_password(cls, url: str) -> str:
        if holds_secret(url, CREDENTIAL):
            hint = msg("Put it in an environment variable named by password_env.")
            raise BadValueError(msg("The database's URL holds a password or a key."), hint)
        return url


class ConfigFile(BaseModel, extra="forbid"):
    profiles: Annotated[dict[str, ProfileSection], _MAY_BE_EMPTY] = {}
    databases: Annotated[dict[str, DatabaseSection], _MAY_BE_EMPTY] = {}
