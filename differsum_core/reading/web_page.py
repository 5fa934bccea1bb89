"""A web page's article.

trafilatura is good at finding an article, but drops and changes parts of it. So it only says where the article is,
and the text is the page's own.
"""

import re
import warnings
from collections import defaultdict

import numpy as np

from differsum_core.reading.markup import Element, Markup
from differsum_core.reading.parts import Part
from differsum_core.text.layout import ends_sentence

with warnings.catch_warnings(action="ignore"):  # it warns that it cannot use a SOCKS proxy, and we fetch nothing
    import trafilatura

_FURNITURE_TAGS = ("nav", "footer", "form", "dialog", "menu")
_FURNITURE = re.compile(
    r"(?<![a-z])(?:nav(?:bar|igation|box)?|menu|breadcrumbs?|sidebar|footer|contentinfo|complementary|banner|masthead|"
    r"cookies?|consent|newsletter|subscribe|signup|share|sharing|social|related|recommended|popular|trending|teasers?|"
    r"promo|ads?|advert\w*|modal|popup|dialog|toolbar|pagination|toc|comments?(?:list|area)?|disqus|respond)(?![a-z])"
)
# WordPress and others put the post's own topics and options among its classes.
_NOT_ITS_ROLE = re.compile(r"(?<!\S)(?:tag|category|topic|has|with|no|is)[-_]\S*")
_CONTAINERS = ("div", "section", "article", "main", "body", "td")
_LONG_LINE, _LONG_LINK, _SAMPLE = 150, 100, 30  # characters
_MOST_FURNITURE = 0.4  # of the article's prose; a name that covers more is not believed
_LEAST_FOUND = 0.25  # of the prose outside the furniture; with less, trafilatura has missed the article
_LARGEST_SEARCHED = 2_000_000  # characters of HTML; a larger page is a filing or a book, and is slow to search


def read_html(html: str) -> list[Part]:
    page = _Page(html)
    is_kept = ~page.furniture() & ~page.is_link_list
    if page.prose[page.is_found & is_kept].sum() > _LEAST_FOUND * page.prose[is_kept].sum():
        is_kept &= page.article(page.is_found & is_kept)
    if page.hides_its_article():
        return [Part(line) for line in page.extract.splitlines()]
    body = np.flatnonzero(is_kept & ~page.is_heading)
    if not len(body):
        raise ValueError("the page has no article text; if scripts build it, save it from a browser first")
    return [page.parts[number] for number in np.flatnonzero(is_kept[: body[-1] + 1])]


class _Page:
    """Each array has a value for each of the page's parts."""

    def __init__(self, html: str) -> None:
        markup = Markup(html)
        self.parts, self.elements = markup.parts, markup.elements
        texts = [part.text for part in self.parts]
        self.has_article_data = "articleBody" in html
        is_searched = len(html) <= _LARGEST_SEARCHED
        self.extract = (trafilatura.extract(html, include_comments=False) if is_searched else "") or ""
        found, squeezed = "".join(self.extract.split()), ("".join(text.split()) for text in texts)
        self.is_found = np.array([text[:_SAMPLE] in found or text[-_SAMPLE:] in found for text in squeezed], dtype=bool)

        sizes = np.array(list(map(len, texts)), dtype=np.int64)
        is_sentence = (sizes > _LONG_LINE) | np.array(list(map(ends_sentence, texts)), dtype=bool)
        # One unclosed <a> makes a link of all that follows.
        unlinked = sizes - np.array(markup.linked, dtype=np.int64) * ~(
            self.is_found & (is_sentence | (sizes > _LONG_LINK))
        )
        self.is_heading = np.array([part.kind == "heading" for part in self.parts], dtype=bool)
        self.is_prose = is_sentence & (2 * unlinked > sizes) & ~self.is_heading
        self.is_link_list = ~self.is_heading & (4 * unlinked <= sizes) & ~(is_sentence & (unlinked > 0))
        self.prose = unlinked * self.is_prose

    def hides_its_article(self) -> bool:
        """Whether the article is only in the data for the page's scripts, where trafilatura also looks."""
        shown = sum(len(part.text) for part, is_found in zip(self.parts, self.is_found, strict=True) if is_found)
        return self.has_article_data and len(self.extract) > 2 * shown + _LONG_LINE

    def furniture(self) -> np.ndarray:
        """What the page names as navigation, comments and the like, unless that is where the article is."""
        believed = self.prose * self.is_found if (self.prose * self.is_found).any() else self.prose
        by_name: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(len(self.parts), dtype=bool))
        for element in self.elements:
            name = _FURNITURE.search(_names_of(element))
            is_wrapper = name is None or believed[element.span].sum() > _MOST_FURNITURE * believed.sum()
            if element.node.tag in _FURNITURE_TAGS or not is_wrapper:
                by_name[name[0] if name else str(element.node.tag)][element.span] = True
        named = [own for own in by_name.values() if believed[own].sum() <= _MOST_FURNITURE * believed.sum()]
        return np.any([np.zeros(len(self.parts), dtype=bool), *named], axis=0)

    def article(self, is_found: np.ndarray) -> np.ndarray:
        """All that lies among the found prose, under its title, or in a place like the ones that hold it."""
        found = self.prose * is_found
        first, *_, last = np.flatnonzero(found).repeat(2)
        is_article = is_found.copy()
        is_article[max(0, first - 1) if self.is_heading[first - 1] else first : last] = True

        containers = [element for element in self.elements if element.node.tag in _CONTAINERS]
        owners, in_main = np.zeros(len(found), dtype=np.int64), np.zeros(len(found), dtype=bool)
        for number, element in reversed(list(enumerate(containers))):  # outermost first
            owners[element.span] = number
            in_main[element.span] |= element.node.tag in ("main", "article") and found[element.span].any()
        found_in, paragraphs_in = (np.bincount(owners, own, len(containers)) for own in (found, self.is_prose))
        looks = {_look_of(containers[number]) for number in np.flatnonzero(found_in >= 0.1 * found.sum())}
        for number, element in enumerate(containers):
            is_more_text = paragraphs_in[number] > 1 and in_main[element.start]
            if is_more_text or (_look_of(element) in looks and paragraphs_in[number]):
                is_article[element.span] |= element.node.tag != "body" or owners[element.span] == number

        titles = [element for element in self.elements if element.node.tag == "h1" and element.start <= first]
        for element in titles[-1:] + [element for element in self.elements if element.node.tag == "pre"]:
            is_article[element.span] = True
        return is_article


def _look_of(element: Element) -> tuple[str | None, ...]:
    """The blocks of one article share a class, or else a kind of parent."""
    node, parent = element.node, element.node.parent
    return (
        (node.tag, *element.names.split()[:1])
        if element.names.strip()
        else (node.tag, "", str(parent and parent.mem_id))
    )


def _names_of(element: Element) -> str:
    """Its classes and roles, and its id unless that was made from a heading, as "related-work" is."""
    node = element.node
    is_titled = node.tag not in ("div", "ul", "ol", "aside") or "sect" in element.names
    own_id = "" if is_titled and node.id != "comments" else re.sub(r"(?<=[a-z])(?=[A-Z])", "-", node.id or "").lower()
    return _NOT_ITS_ROLE.sub("", f"{element.names} {own_id}")
