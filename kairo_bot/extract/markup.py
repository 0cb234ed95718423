"""Inline marks of Markdown, reStructuredText, AsciiDoc and wikis, removed so that a quote reads as prose."""

import html
import re

_TAGS = (
    "a|b|i|u|p|em|strong|span|div|img|br|hr|iframe|details|summary|code|pre|tt|sub|sup|small|kbd|center|font"
    "|ul|ol|li|table|thead|tbody|tr|td|th|h[1-6]|figure|figcaption|blockquote|nowiki|ref|mark|time|video"
)
_TARGET = r"\((?:[^()\n]|\([^()\n]{0,200}\)){0,2000}+\)"
# Each rule is (hint, pattern, replacement), and runs only on text that holds its hint.
_RULES = [
    (hint, re.compile(pattern), replacement)
    for hint, pattern, replacement in (
        ("![", rf"!\[[^\[\]]*+\]{_TARGET}", ""),
        ("](", rf"\[((?:[^\[\]]|\[[^\[\]]*+\])*+)\]{_TARGET}", r"\1"),
        ("][", r"(?<!\w)\[([^\[\]]++)\]\[[^\[\]]*+\]", r"\1"),
        ("[[", r"\[\[(?:[^\[\]|]*+\|)?([^\[\]]*+)\]\]", r"\1"),
        ("[http", r"\[https?://[^\s\[\]]++ ([^\[\]]++)\]", r"\1"),
        ("|http", r"\[([^\[\]|]++)\|https?://[^\[\]]++\]", r"\1"),
        ("[", r"(?:link:|https?://)[^\s\[\]]{1,300}+\[([^\[\]]++)\]", r"\1"),
        ("`_", r"`([^`<]++)(?:<[^<>`]*+>)?`__?(?!\w)", r"\1"),
        (":`", r":[a-z]{2,12}:(?=`)", ""),
        ("<http", r"<(https?://[^\s<>]++)>", r"\1"),
        ("<", rf"(?i)</?(?:{_TAGS})(?:\s[^<>]*+)?/?>|<%[^<>]*+>", " "),
        ("{", r"\{#[\w-]++\}|\{\{[<%][^{}]*+\}\}|\{%[^{}]*+\}", ""),
        ("[", r"(?<!\S)\[[A-Z][a-z]+ (?:[^\[\] ]++ ){2,60}+[^\[\] ]++(?<=[.?])\](?!\S)", ""),  # a template's prompt
        ("**", r"\*\*+", ""),
        ("''", r"''+", ""),
        ("__", r"(?<!\w)__([^_]++)__(?!\w)(?<!init__)", r"\1"),
        ("*", r"(?<![\w*\\])\*([^\s*][^*]*+)(?<! )\*(?!\w)", r"\1"),
        ("_", r"(?<![\w\\])_([^\s_][^_]*+)_(?!\w)", r"\1"),
        ("`", r"`+", ""),
        ("\\", r"\\([^\w\s]|_)|\\$", r"\1"),
    )
]


def plain(text: str) -> str:
    for hint, pattern, replacement in _RULES:
        if hint in text:
            text = pattern.sub(replacement, text)
    return " ".join(html.unescape(text).split())


def without_comments(text: str) -> str:
    """Remove HTML comments, which is where templates keep their instructions."""
    first, *rest = text.split("<!--")
    return first + "".join(part.partition("-->")[2] if "-->" in part else part for part in rest)
