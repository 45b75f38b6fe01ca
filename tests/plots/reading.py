"""Reading a figure back."""

import itertools

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.dates import date2num


def words(figure):
    """Everything written around the axes, unwrapped."""
    return [text.get_text().replace("\n", " ") for text in figure.texts]


def marked(axes, label):
    (found,) = [artist for artist in axes.get_children() if artist.get_label() == label]
    return found


def assert_line(line, x, y):
    assert list(np.asarray(line.get_xdata(), np.asarray(x).dtype)) == list(x)
    np.testing.assert_allclose(line.get_ydata(), np.asarray(y, float), rtol=1e-12)


def assert_band(band, x, lower, upper):
    x = date2num(x) if x.dtype.kind == "M" else x
    corners = {tuple(point) for path in band.get_paths() for point in path.vertices}
    assert {*zip(x, lower, strict=True), *zip(x, upper, strict=True)} <= corners


def spikes(axes):
    return np.array([top for _, top in axes.collections[0].get_segments()]).T


def tick_texts(axis):
    low, high = sorted(axis.get_view_interval())
    return [
        label for label in axis.get_ticklabels() if low <= label.get_position()[axis.axis_name == "y"] <= high
    ]


def assert_legible(figure):
    """No text leaves the figure, or touches other text or any axes but its own."""
    renderer = FigureCanvasAgg(figure).get_renderer()
    figure.draw_without_rendering()
    shown = [axes for axes in figure.axes if axes.get_visible() and axes.axison]
    texts = [*figure.texts, *(text for legend in figure.legends for text in legend.get_texts())]
    for axes in [*shown, *(child for parent in shown for child in parent.child_axes)]:
        for axis in axes.xaxis, axes.yaxis:
            texts += [axis.label, axis.offsetText, *tick_texts(axis)]
    boxes = [(t.get_text(), t.get_window_extent(renderer)) for t in texts if t.get_visible() and t.get_text()]
    for text, box in boxes:
        assert figure.bbox.contains(*box.p0) and figure.bbox.contains(*box.p1), text
        assert not any(box.overlaps(axes.bbox) for axes in shown), text
    for (one, first), (other, second) in itertools.combinations(boxes, 2):
        assert not first.padded(-0.5).overlaps(second.padded(-0.5)), (one, other)
