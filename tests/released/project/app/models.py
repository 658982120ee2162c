from pydantic import BaseModel, BaseSettings, Field


class Settings(BaseSettings):
    currency: str = "EUR"


class Order(BaseModel):
    code: str = Field(regex="^[A-Z]{3}-[0-9]+$")  # lastcall: ignore[pydantic/field-regex]
    items: list[str] = Field(min_items=1)
