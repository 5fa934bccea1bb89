"""What lies over a PDF page's text: lines that strike it out, what hides it, and the values of form fields."""

import ctypes
from collections.abc import Iterator

import pypdfium2
import pypdfium2.raw as pdfium

Box = tuple[float, float, float, float]  # left, bottom, right, top

_THICKEST_STRIKE = 2.5  # points
_TYPED_FIELDS = (pdfium.FPDF_FORMFIELD_TEXTFIELD, pdfium.FPDF_FORMFIELD_COMBOBOX, pdfium.FPDF_FORMFIELD_LISTBOX)


def unseen_text(page: pypdfium2.PdfPage) -> tuple[list[Box], list[Box]]:
    """The boxes of text that is invisible or marked as struck out, and those of thin level lines."""
    erased = [
        box for annotation, box in _annotations(page, pdfium.FPDF_ANNOT_STRIKEOUT) for box in _marked(annotation, box)
    ]
    lines: list[Box] = []
    backdrops: list[Box] = []
    faint, texts = [], 0
    for number in range(pdfium.FPDFPage_CountObjects(page)):
        drawn = pdfium.FPDFPage_GetObject(page, number)
        if pdfium.FPDFPageObj_GetType(drawn) != pdfium.FPDF_PAGEOBJ_TEXT:
            _, bottom, _, top = box = _bounds(drawn)
            (lines if top - bottom <= _THICKEST_STRIKE else backdrops).append(box)
            continue
        texts += 1
        if _is_faint(drawn):
            faint.append(_bounds(drawn))
    # White text shows on a backdrop, and a scan's recognised text lies invisibly over its picture.
    if len(faint) < texts:
        erased += [box for box in faint if not any(_overlap(box, backdrop) for backdrop in backdrops)]
    return erased, lines


def filled_fields(page: pypdfium2.PdfPage) -> Iterator[tuple[str, Box]]:
    if form := page.pdf.formenv:
        for widget, box in _annotations(page, pdfium.FPDF_ANNOT_WIDGET):
            is_hidden = pdfium.FPDFAnnot_GetFlags(widget) & pdfium.FPDF_ANNOT_FLAG_HIDDEN
            if pdfium.FPDFAnnot_GetFormFieldType(form, widget) in _TYPED_FIELDS and not is_hidden:
                size = pdfium.FPDFAnnot_GetFormFieldValue(form, widget, None, 0)
                value = (ctypes.c_ushort * (size // 2))()
                pdfium.FPDFAnnot_GetFormFieldValue(form, widget, value, size)
                if text := " ".join(bytes(value)[:-2].decode("utf-16-le", "replace").split()):
                    yield text, box


def _annotations(page: pypdfium2.PdfPage, subtype: int) -> Iterator[tuple[pdfium.FPDF_ANNOTATION, Box]]:
    for number in range(pdfium.FPDFPage_GetAnnotCount(page)):
        annotation, box = pdfium.FPDFPage_GetAnnot(page, number), pdfium.FS_RECTF()
        if pdfium.FPDFAnnot_GetSubtype(annotation) == subtype and pdfium.FPDFAnnot_GetRect(annotation, box):
            yield annotation, (box.left, min(box.bottom, box.top), box.right, max(box.bottom, box.top))
        pdfium.FPDFPage_CloseAnnot(annotation)


def _marked(annotation: pdfium.FPDF_ANNOTATION, whole: Box) -> list[Box]:
    """A mark over several lines has a box for each."""
    boxes, quad = [], pdfium.FS_QUADPOINTSF()
    for number in range(pdfium.FPDFAnnot_CountAttachmentPoints(annotation)):
        pdfium.FPDFAnnot_GetAttachmentPoints(annotation, number, quad)
        across, up = (quad.x1, quad.x2, quad.x3, quad.x4), (quad.y1, quad.y2, quad.y3, quad.y4)
        boxes.append((min(across), min(up), max(across), max(up)))
    return boxes or [whole]


def _bounds(drawn: pdfium.FPDF_PAGEOBJECT) -> Box:
    left, bottom, right, top = edges = [ctypes.c_float() for _ in range(4)]
    pdfium.FPDFPageObj_GetBounds(drawn, *edges)
    return left.value, bottom.value, right.value, top.value


def _is_faint(text: pdfium.FPDF_PAGEOBJECT) -> bool:
    mode, colour = pdfium.FPDFTextObj_GetTextRenderMode(text), [ctypes.c_uint() for _ in range(4)]
    if mode != pdfium.FPDF_TEXTRENDERMODE_FILL:
        return bool(mode == pdfium.FPDF_TEXTRENDERMODE_INVISIBLE)
    return bool(pdfium.FPDFPageObj_GetFillColor(text, *colour)) and min(channel.value for channel in colour[:3]) > 250


def _overlap(one: Box, other: Box) -> bool:
    return one[0] < other[2] and other[0] < one[2] and one[1] < other[3] and other[1] < one[3]
