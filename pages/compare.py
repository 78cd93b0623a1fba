import rulerec as rr
from rulerec.evaluation.comparison import agreement
from rulerec.ui.app import shell
from rulerec.ui.common import downloads, widgets
from rulerec.ui.compare import compare_views

visit = shell.enter()
widgets.heading(f"Compare methods for {visit.name}")
models = compare_views.choose_models(visit)
if len(models) < 2:
    widgets.notice("Choose at least two methods to compare.")
    shell.stop()

lists = rr.compare({method.title: model for method, model in models.items()}, visit.profile, visit.n)
widgets.notice(agreement(lists, len(models)))
if lists.empty:
    shell.stop()

compare_views.side_by_side(visit, models, lists)
compare_views.one_item(visit, models, lists)
downloads.table_menu("comparison", lambda: lists)
compare_views.show_code(visit, models)
