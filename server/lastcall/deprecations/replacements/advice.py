"""Reads what a library's sentence says to write instead. The text is untrusted."""

import re
from typing import NamedTuple

from lastcall.deprecations.sentences import sentences_of

_VERB = re.compile(
    r"\b(?:(?P<home>import (?:it|this|them) (?:directly )?from|available from)"
    r"|use(?: instead)?|using|call|check|import|prefer|try|(?:renamed?|moved|switch|migrate|refer) to"
    r"|(?:replaced|superseded) (?:by|with)|in favou?r of|alias (?:of|for)|available (?:as|under|at|in)):? "
    r"(?:(?:the|new|main|builtin|built-in|function|method|class|property|keyword|argument|parameter) )*",
    re.I,
)
_BRACKETS = r"\((?:[^()]|\([^()]*\))*\)"
_CODE = re.compile(
    rf"(?:`(?P<ticks>[^`]+)`|(?P<quote>['\"])(?P<quoted>[^'\"]+)(?P=quote)"
    rf"|(?P<bare>\.?[A-Za-z_$][\w$]*(?:[.#][A-Za-z_$][\w$]*|{_BRACKETS})*))"
    r"(?: (?:function|method|class|property|attribute|option|prop|module|builtin|keyword|argument|parameter)\b)*"
)
_NAME = re.compile(r"([\w$.#:]+)(?:\(\))?")
_END = re.compile(
    r" ?(?:instead\b(?! of)|directly\b|by itself|going forward|$|[.;!](?: |$)|\)|\(\w"
    r"|,? (?:which|and will|since|as of)\b)"
)
_LATER_CONDITION = re.compile(r"[^.;(]*\b(?:or|if|unless|when|with|for)\b")
_EARLIER_CONDITION = re.compile(r"(?:^|[;:,] |\bthen )(?:if|when|unless|otherwise|for)\b[^;]*$|\bor $", re.I)
_NEGATION = re.compile(r"(?:\bnot|\bnever|n't|\bstop the)(?: be)? $", re.I)
_PLAIN_WORDS = frozenset({"a", "an", "it", "instead", "that", "the", "them", "this", "is", "of", "deprecated"})
_WORD = re.compile(r"[\w$]+")
_RENAMING = re.compile(r"\b(?:renamed|alias|moved to|still available|import (?:it|this))\b", re.I)
_FROM_IMPORT = re.compile(r"from ([\w.]+) import (\w+)")
_NO_EFFECT = re.compile(r"\b(?:no effect|(?:has|have) any effect|(?:is|be) ignored|does nothing|(?:is|and) unused)\b")


class Advice(NamedTuple):
    """What a notice says to write."""

    # Pieces of code, any one of which replaces the old. It is empty if the advice sets a condition.
    options: tuple[str, ...] = ()
    # Every word from the first advised piece of code to the end of its sentence, whatever the conditions.
    words: frozenset[str] = frozenset()
    # Whether it says that only the name or the place has changed.
    is_renaming: bool = False

    def allows(self, code: str) -> bool:
        """Whether the code uses something that the advice names, or else the advice names nothing."""
        return not self.words or not self.words.isdisjoint(_WORD.findall(code))


def advice_in(text: str, old_name: str) -> Advice:
    """An option may be a plain word, so the caller must check that it exists."""
    statements: set[tuple[str, ...]] = set()
    words: set[str] = set()
    has_condition = False
    for sentence in sentences_of(_FROM_IMPORT.sub(r"\1.\2", text)):
        for verb in _VERB.finditer(sentence):
            before, rest = sentence[: verb.start()], sentence[verb.end() :]
            options, is_code, after = _alternatives(rest)
            is_subject = verb[0].startswith("Using") and "deprecated" in after
            if not options or is_subject or _NEGATION.search(before) or options[0].lower() in _PLAIN_WORDS:
                continue
            if verb["home"]:
                options = [f"{each}.{old_name}" for each in options]
            is_whole = bool(_END.match(after)) and not _LATER_CONDITION.match(after)
            if is_whole and not _EARLIER_CONDITION.search(before):
                statements.add(tuple(options))
            elif is_code:
                has_condition = True
            if is_code or is_whole:
                words.update(_WORD.findall(" ".join([*options, after])))
    # What an alias stands for replaces it, whatever else is suggested for special needs.
    is_clear = len(statements) == 1 and (not has_condition or " alias " in text)
    return Advice(statements.pop() if is_clear else (), frozenset(words), bool(_RENAMING.search(text)))


def says_no_effect(text: str) -> bool:
    return _NO_EFFECT.search(text) is not None


def _alternatives(text: str) -> tuple[list[str], bool, str]:
    """The pieces in "`a` or `b`" at the start of the text, whether one is marked as code, and the text after them."""
    options: list[str] = []
    is_code, end, start = False, 0, 0
    while found := _CODE.match(text, start):
        code = (found["ticks"] or found["quoted"] or found["bare"]).strip().removeprefix(".")
        name = _NAME.fullmatch(code)
        options.append(re.sub("[#:]", ".", name[1]) if name else code)
        is_code = is_code or not found["bare"] or not found["bare"].isalpha()
        end = found.end()
        if not text.startswith(" or ", end):
            break
        start = end + len(" or ")
    return options, is_code, text[end:]
