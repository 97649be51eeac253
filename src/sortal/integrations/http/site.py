"""An application with its guards, its page and its answer to a user's mistake."""

from pathlib import Path

from fastapi import FastAPI, Request
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles

from sortal.errors import SortalError
from sortal.integrations.http.guards import Guards

STATIC = Path(__file__).with_name("static")


def make_site(folder: Path, *, local: bool) -> FastAPI:
    """Serve the folder's index.html at /, and its files and the shared ones under /static."""
    # FastAPI's own documentation pages load their scripts from the network.
    app = FastAPI(openapi_url=None)
    app.add_middleware(Guards, local=local)
    app.mount("/static", StaticFiles(directory=folder, packages=[(__package__, STATIC.name)]))

    @app.get("/", include_in_schema=False)
    async def page() -> FileResponse:
        return FileResponse(folder / "index.html")

    @app.exception_handler(SortalError)
    async def refuse(request: Request, error: SortalError) -> JSONResponse:
        return JSONResponse({"detail": str(error)}, 422)

    return app
