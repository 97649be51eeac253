"""Wikitext to paragraphs of prose, with the spans and targets of their links."""

import re
from collections.abc import Iterator, Set

import mwparserfromhell
from mwparserfromhell import nodes
from mwparserfromhell.wikicode import Wikicode

Link = tuple[int, int, str]

# Links pass through the clean-up of white space as private-use characters around their text.
_OPEN, _TARGET, _CLOSE = "\uf8f0", "\uf8f1", "\uf8f2"
_MARKED_LINK = re.compile(f"{_OPEN}([^{_OPEN}{_CLOSE}]*){_TARGET}([^{_CLOSE}]*){_CLOSE}([a-z]*)")

# Removed before parsing, because unbalanced markup inside them derails the parser.
_OPAQUE = re.compile(
    r"<!--.*?(?:-->|\Z)|<ref\b[^<>]*/>|<(ref|math|gallery|timeline)\b[^<>]*>.{0,20000}?</\1\s*>"
    f"|''+|__[A-Z]+__|[{_OPEN}-{_CLOSE}]",
    re.DOTALL | re.IGNORECASE,
)
_NOT_PROSE = re.compile(
    "br|table|ref|references|pre|source|syntaxhighlight|score|imagemap|chem|ce|hiero|graph"
)
_LEFTOVER = re.compile(r"\{\{|\}\}|\[\[|\]\]|\{\||\|\}|</?[a-zA-Z][^<>]*>|^[|!=]|&[a-z]+;")
_EMPTIED_BRACKETS = re.compile(r" ?\([ ,;]*\)|(?<=\()[ ,;]+")
_OTHER_WIKI = re.compile(r"[a-z]{2,3}(-[a-z]+)*|simple")


class Renderer:
    def __init__(self, namespaces: Set[str]) -> None:
        self.hidden = {*namespaces, "file", "image", "category"}
        self.broken = 0  # paragraphs left out because markup remained in them

    def paragraphs(self, source: str) -> Iterator[tuple[str, list[Link]]]:
        code = mwparserfromhell.parse(_OPAQUE.sub("", source), skip_style_tags=True)
        for block in re.split(r"\n\s*\n", self._render(code)):
            text, links = _unmark(" ".join(_EMPTIED_BRACKETS.sub("", block).split()).lstrip(":; "))
            if _LEFTOVER.search(text) or _OPEN in text or _CLOSE in text:
                self.broken += 1
            elif any(map(str.isalpha, text)):
                yield text, links

    def _render(self, code: Wikicode | None) -> str:
        return "".join(map(self._render_node, code.nodes)) if code else ""

    def _render_node(self, node: nodes.Node) -> str:
        match node:
            case nodes.Text():
                return str(node.value)
            case nodes.HTMLEntity():
                return str(node.normalize())
            case nodes.Wikilink():
                return self._render_link(node)
            case nodes.ExternalLink():
                return self._render(node.title) if node.brackets else str(node.url)
            case nodes.Heading():
                return "\n\n"
            case nodes.Tag():
                tag = str(node.tag).strip().lower()
                if tag in ("li", "dt", "dd", "hr", "p"):
                    return "\n\n" + self._render(node.contents)
                return " " if _NOT_PROSE.fullmatch(tag) else self._render(node.contents)
        return ""

    def _render_link(self, link: nodes.Wikilink) -> str:
        target = self._render(link.title).strip()
        prefix, colon, _ = target.partition(":")
        elsewhere = colon and (not prefix or prefix.islower())
        if colon and prefix.strip().casefold() in self.hidden:
            return ""
        if colon and not link.text and _OTHER_WIKI.fullmatch(prefix):
            return ""
        anchor = self._render(link.text) or target.lstrip(":")
        if elsewhere or target.startswith("#") or _OPEN in anchor + target or not anchor.strip():
            return anchor
        return f"{_OPEN}{anchor.strip()}{_TARGET}{target}{_CLOSE}"


def _unmark(marked: str) -> tuple[str, list[Link]]:
    """A link takes in the letters that follow it, as [[bus]]es does."""
    text, links, position = "", [], 0
    for link in _MARKED_LINK.finditer(marked):
        text += marked[position : link.start()]
        anchor, position = link[1] + link[3], link.end()
        if anchor:
            links.append((len(text), len(text) + len(anchor), link[2]))
        text += anchor
    return text + marked[position:], links
