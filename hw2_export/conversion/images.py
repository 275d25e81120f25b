"""Embeds images as data URIs, in formats that both a browser and Typst read."""

import io
import re
from pathlib import Path
from urllib.parse import unquote
from xml.etree import ElementTree

from PIL import Image, ImageOps

from ..data_uri import decode_data_uri, encode_data_uri
from ..errors import ExportError

SVG_MIMETYPE = "image/svg+xml"
type MimeBundle = dict[str, str]  # an output's or attachment's data, by MIME type


def select_image_mimetype(bundle: MimeBundle) -> str | None:
    """Return the image MIME type of `bundle` that JupyterLab would display."""
    if SVG_MIMETYPE in bundle:
        return SVG_MIMETYPE
    return next(
        (mimetype for mimetype in bundle if mimetype.startswith("image/")), None
    )


def convert_bundle_to_data_uri(bundle: MimeBundle, mimetype: str) -> str:
    if bundle[mimetype].lstrip().startswith("<"):  # an output stores SVG as text
        return encode_data_uri(mimetype, bundle[mimetype].encode())
    return f"data:{mimetype};base64,{bundle[mimetype]}"


def format_image_name(source: str) -> str:
    return "data" if source.startswith("data:") else unquote(source)


def embed_image(
    source: str, notebook_directory: Path, attachments: dict[str, MimeBundle]
) -> str:
    """Return the verified image for `source`: a data URI, attachment or file URL."""
    name = format_image_name(source)
    path = unquote(re.sub(r"[?#].*", "", source))  # without the query and the fragment
    # An attachment's name may or may not be percent-encoded.
    by_url = {f"attachment:{key}": bundle for key, bundle in attachments.items()}
    by_name = {unquote(key): bundle for key, bundle in by_url.items()}
    bundle = by_url.get(source) or by_url.get(name) or by_name.get(name)
    bundle = bundle or by_name.get(path, {})
    if name.startswith("attachment:") and (mimetype := select_image_mimetype(bundle)):
        source = convert_bundle_to_data_uri(bundle, mimetype)
    try:
        if source.startswith("data:"):
            content = decode_data_uri(source)
            is_svg = source.startswith(f"data:{SVG_MIMETYPE}")
        else:
            file = notebook_directory / name  # a file name can itself contain a #
            if not file.is_file():
                file = notebook_directory / path
            content, is_svg = file.read_bytes(), file.suffix.lower() == ".svg"
        return _embed_svg(content) if is_svg else _embed_bitmap(content)
    except Image.DecompressionBombError:
        raise ExportError(
            f"the image {name} has too many pixels: the limit is "
            f"{2 * (Image.MAX_IMAGE_PIXELS or 0):,}. Scale it down, or lower the "
            "figure's size or dpi."
        ) from None
    except OSError, ValueError, SyntaxError:
        raise ExportError(
            f"cannot read the image {name}. Paste it into the cell again, or save "
            "it beside the notebook as PNG, JPEG or SVG."
        ) from None


def _embed_svg(content: bytes) -> str:
    root = ElementTree.fromstring(content)
    if root.tag == "svg":  # a browser renders no SVG without the namespace
        root.set("xmlns", "http://www.w3.org/2000/svg")
        content = ElementTree.tostring(root)
    return encode_data_uri(SVG_MIMETYPE, content)


def _embed_bitmap(content: bytes) -> str:
    image = Image.open(io.BytesIO(content))
    image_format = str(image.format).replace("MPO", "JPEG")  # phones save MPO
    if image_format in ("PNG", "JPEG", "GIF", "WEBP") and image.mode != "CMYK":
        image.verify()
        return encode_data_uri(f"image/{image_format.lower()}", content)
    converted = io.BytesIO()
    upright = ImageOps.exif_transpose(image)
    image_format, mode = ("JPEG", "RGB") if image_format == "JPEG" else ("PNG", "RGBA")
    upright.convert(mode).save(converted, image_format, quality=95, icc_profile=None)
    return encode_data_uri(f"image/{image_format.lower()}", converted.getvalue())
