"""What the project is: its own words for that, its languages, and the frameworks that it requires."""

from __future__ import annotations

import html
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from cam.context.pack.orientation.manifests import Manifest
from cam.context.pack.orientation.tree import Row, Tree, counted
from cam.context.pack.sheet import one_line

_README = re.compile(r"(?i)(?:\.github/|docs/)?readme(?:\.(?:md|markdown|mdx|rst|txt|adoc))?")
_MAX_LINES, _MAX_ABOUT, _LEAST_WORDS = 150, 300, 5
_MAX_BROKEN = 3
_HIDDEN = re.compile(r"<!--.*?(?:-->|\Z)|^ *(```|~~~).*?(?:^ *\1|\Z)|\A---\n.*?\n---$", re.DOTALL | re.MULTILINE)
_IMAGE = re.compile(r"!\[[^\]\n]*\](?:\([^)\n]*\)|\[[^\]\n]*\])")
_LINK = re.compile(r"\[([^\[\]\n]*)\](?:\([^)\n]*\)|\[[^\]\n]*\])")
_MARKUP = re.compile(r"<[^<>]*>_*|\*+|`+_*|^[ \t]*>[> #]*", re.MULTILINE)
_HEADING = re.compile(r"^ {0,3}#+ +(.*)$|^(\S.*)\n(?:===+|---+|~~~+)[ \t]*$|<h\d[^<>]*>(.*?)</h\d>", re.MULTILINE)
_NOT_PROSE = re.compile(r"[-+|:=\[]|\d+[.)] |\.\. |(?i:warning|note|important)\b")
_ABOUT = re.compile(r"(?i)\W*(?:about|what(?:'s| is)|overview|introduction|description)\b")
_NOTICE = re.compile(r"(?i)notice|warning|sponsor|thank|deprecat|archived")
_FRAMEWORK = re.compile(
    r"""(?ix) django|djangorestframework|flask|fastapi|starlette|litestar|aiohttp|tornado|sqlalchemy|sqlmodel|alembic
    |celery|rq|click|typer|streamlit|torch|tensorflow|pandas
    |react|react-native|next|vue|nuxt|svelte|@sveltejs/kit|@angular/core|astro|solid-js|electron|express|fastify|koa|hono
    |@nestjs/core|socket\.io|prisma|typeorm|sequelize|mongoose|knex|drizzle-orm|graphql|tailwindcss|vite|webpack
    |rails|sinatra|sidekiq|laravel/framework|symfony/framework-bundle|doctrine/orm
    |spring-boot-starter-(?:web\w*|data-\w+|thymeleaf)|quarkus-core|ktor-server-core|hibernate-core
    |actix-web|axum|rocket|tokio|diesel|sqlx|sea-orm|clap|tauri|flutter
    |github\.com/(?:gin-gonic/gin|labstack/echo|go-chi/chi|gofiber/fiber|gorilla/mux|spf13/cobra|jinzhu/gorm|lib/pq)
    |gorm\.io/gorm|google\.golang\.org/grpc
    |Microsoft\.NET\.Sdk\.Web|[\w.]*EntityFrameworkCore(?:\.(?:PostgreSQL|SqlServer|Sqlite))?|MediatR|Grpc\.AspNetCore
    |psycopg2?(?:-binary)?|pg|mysql2|sqlite3|redis|elasticsearch"""
)


def rows(tree: Tree, manifests: Sequence[Manifest]) -> Iterator[Row]:
    readme = next((path for path in tree.documents if _README.fullmatch(path)), "")
    title, about = _introduction("\n".join(line[:2000].rstrip() for line in tree.lines(readme)[:_MAX_LINES]))
    about = about or next((each.description for each in manifests if each.description and not each.folder), "")
    if text := ": ".join(filter(None, (title.rstrip("!.:") if title not in about else "", about))):
        yield Row(one_line(text, _MAX_ABOUT))
    counts = [f"{count:,} {language}" for language, count in Counter(tree.sources.values()).most_common(5)]
    if counts := counts + [counted(len(tree.documents), "document")] * bool(tree.documents):
        yield Row(f"files: {', '.join(counts)}")
    required = {name.lower(): name for each in manifests for name in each.dependencies if _FRAMEWORK.fullmatch(name)}
    if required:
        yield Row(f"requires: {', '.join(name.removeprefix('github.com/') for name in list(required.values())[:12])}")
    for each in [each for each in manifests if each.problem][:_MAX_BROKEN]:
        yield Row(one_line(f"{each.path} cannot be parsed: {each.problem}", _MAX_ABOUT))


def _introduction(text: str) -> tuple[str, str]:
    """A README's title, and the first paragraph under that or under "About", or that says what it is."""
    text = _LINK.sub(r"\1", _IMAGE.sub("", _HIDDEN.sub("", text)))
    headings = list(_HEADING.finditer(text))
    titles = ["", *(_plain("".join(each.groups(""))) for each in headings)]
    starts, ends = [0, *(each.end() for each in headings)], [*(each.start() for each in headings), len(text)]
    title = titles[1] if headings and not (_NOTICE.search(titles[1]) or _ABOUT.match(titles[1])) else ""
    for at, (heading, start, end) in enumerate(zip(titles, starts, ends, strict=True)):
        if (at < 2 or _ABOUT.match(heading)) and not _NOTICE.search(heading):
            for paragraph in map(_plain, re.split(r"\n\s*\n", text[start:end])):
                is_links = sum(map(paragraph.count, "·|•")) > 1
                if len(paragraph.split()) >= _LEAST_WORDS and not is_links and not _NOT_PROSE.match(paragraph):
                    return title if at else "", paragraph
    said = title and re.search(rf"(?m)^\W*{re.escape(title.split()[0])}\W* is an? (?:.+\n?)+", text)
    return title, _plain(said[0]) if said else ""


def _plain(text: str) -> str:
    return " ".join(html.unescape(_MARKUP.sub("", text)).split())
