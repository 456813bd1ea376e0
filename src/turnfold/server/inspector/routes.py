"""Serves the inspector's files. The page gets all of its data from the REST API."""

from pathlib import Path

from fastapi import APIRouter, HTTPException
from starlette.responses import FileResponse, RedirectResponse, Response

from turnfold.languages.en.inspector import WORDS as ENGLISH
from turnfold.languages.zh.inspector import WORDS as CHINESE
from turnfold.server.front.bodies import Json

_FILES = {path.name: path for path in (Path(__file__).parent / "static").iterdir()}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}

router = APIRouter(include_in_schema=False)


@router.get("/")
@router.get("/inspector")
async def to_page() -> Response:
    return RedirectResponse("inspector/")


@router.get("/inspector/words.json")
async def words() -> Response:
    return Json({"en": ENGLISH, "zh": CHINESE}, headers=_HEADERS)


@router.get("/inspector/{name:path}")
async def file(name: str) -> Response:
    if not (path := _FILES.get(name or "index.html")):
        raise HTTPException(404)
    return FileResponse(path, headers=_HEADERS)
