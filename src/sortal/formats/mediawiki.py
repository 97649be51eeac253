"""MediaWiki XML dumps: each article's paragraphs, with links that point past any redirects."""

import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from xml.etree.ElementTree import Element, ParseError, XMLPullParser

from sortal.errors import SortalError, needs_extra
from sortal.files import Lines, read_lines
from sortal.formats.rows import attempt
from sortal.progress import log
from sortal.records import Row, check_record


class _Page(NamedTuple):
    line: int
    title: str
    redirect: str | None
    source: str


def recognises(opening: Sequence[str]) -> bool:
    return any(line.lstrip().startswith(("<mediawiki", "<?xml")) for line in opening[:1])


def normal_title(title: str) -> str:
    """As MediaWiki stores it: spaces for underscores, a capital first, no section."""
    title = " ".join(title.split("#")[0].replace("_", " ").split())
    return title[:1].upper() + title[1:]


def read(lines: Lines, name: str) -> Iterator[Row]:
    with needs_extra("wikipedia", "reading a MediaWiki dump"):
        from sortal.formats.wikitext import Renderer
    if not os.path.isfile(name):
        raise SortalError(f"{name}: a dump is read twice, for its redirects. Give it as a file.")
    namespaces: set[str] = set()
    redirects = {it.title: it.redirect for it in _pages(lines, name, namespaces) if it.redirect}
    renderer = Renderer(namespaces)
    for page in _pages(read_lines(name), name, set()):
        paragraphs = [] if page.redirect else renderer.paragraphs(page.source)
        for number, (text, links) in enumerate(paragraphs, 1):
            mentions = [
                {"start": start, "end": end, "entity": _follow(normal_title(target), redirects)}
                for start, end, target in links
            ]
            record = {"id": f"{page.title}:{number}", "document": page.title, "text": text}
            marked = {"mentions": mentions, "partial": True}
            yield attempt(f"{name}, line {page.line}", check_record, record | marked)
    if renderer.broken:
        log.warning(f"{name}: paragraphs left out for broken markup: {renderer.broken:,}.")


def _follow(title: str, redirects: dict[str, str]) -> str:
    """Where a chain of redirects ends. A loop leads nowhere, so the title stays."""
    seen, target = set(), title
    while target in redirects:
        if target in seen:
            return title
        seen.add(target)
        target = redirects[target]
    return target


def _pages(lines: Lines, name: str, namespaces: set[str]) -> Iterator[_Page]:
    """The main namespace's pages, in their last revision. Adds the other namespaces' names."""
    parser: XMLPullParser[Element] = XMLPullParser(["start", "end"])
    root, source, number = None, "", 0
    try:
        for number, line in lines:
            parser.feed(line)
            for event, element in parser.read_events():  # type: ignore[misc]
                assert isinstance(element, Element)
                tag = element.tag.rpartition("}")[2]
                if root is None:
                    root = element
                    if tag != "mediawiki":
                        raise SortalError(f"{name}: this is XML, but not a MediaWiki dump.")
                if event == "start":
                    continue
                if tag == "namespace" and element.text:
                    namespaces.add(element.text.casefold())
                elif tag == "revision":
                    source = element.findtext("{*}text", "")
                    element.clear()
                elif tag == "page":
                    if element.findtext("{*}ns", "0") == "0":
                        redirect = element.find("{*}redirect")
                        target = None if redirect is None else redirect.get("title", "")
                        title = element.findtext("{*}title", "")
                        yield _Page(number, title, target and normal_title(target), source)
                    root.clear()
        parser.close()
    except ParseError as error:
        raise SortalError(
            f"{name}, line {number}: the XML is cut off or damaged ({error}).\nDownload it again."
        ) from None
