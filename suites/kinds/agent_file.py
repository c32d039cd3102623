"""An agent suite's file and its documents' files, as people write them."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, RootModel

from sqljury.suites.file import CaseEntry, Section, SuiteFile, Text, Texts, Translated, as_list

# Each fact is text, or a list of its wordings.
_Facts = Annotated[list[Texts], BeforeValidator(as_list)]


class TurnEntry(Section):
    question: Translated[Text] = Field(min_length=1)
    gold: Texts = Field(default_factory=list, description="The right SQL, or a list of which any one passes.")
    tools: Texts | None = Field(None, description="The tables and collections to consult, and no others.")
    may_use: Texts = Field(default_factory=list, description="Those that may be consulted as well.")
    order: Texts = Field(default_factory=list, description="Those of `tools` that must come in this order.")
    documents: Texts = Field(default_factory=list, description="The ids that a search must find.")
    must: Translated[_Facts] = Field(default_factory=dict, description="Facts that the answer must hold.")
    must_not: Translated[Texts] = Field(default_factory=dict, description="Text that it must not hold.")


class AgentCase(TurnEntry, CaseEntry):
    then: list[TurnEntry] = Field(default_factory=list, description="The later turns of a conversation.")


class SearchEntry(Section):
    description: Translated[Text] = Field(min_length=1, description="What the agent is told of the tool.")
    documents: Text = Field(description="A YAML or JSON file of documents.")


class AgentFile(SuiteFile):
    databases: dict[str, Text] = Field({}, description="In place of `database`, by language.")
    instruction: Translated[str] = Field({}, description="The agent's system message.")
    semantic_models: Literal["merged", "split", "both"] = "merged"
    tool_choice: Literal["auto", "required", "none"] = "auto"
    max_rounds: int = Field(8, ge=1, le=50, description="Of tool calls, in one turn.")
    search: dict[str, SearchEntry] = Field({}, description="The collections of documents, by name.")
    cases: list[AgentCase] = Field(min_length=1)  # type: ignore[assignment]


class DocumentEntry(Section):
    id: Text
    title: Translated[str] = Field(default_factory=dict)
    text: Translated[Text] = Field(min_length=1)


class DocumentsFile(RootModel[list[DocumentEntry]]):
    pass
