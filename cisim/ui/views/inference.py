"""Fuzzy inference: a row of plots per rule, the control surface, and the sets of the stage in hand."""

from functools import partial
from itertools import combinations

from cisim.algorithms.fuzzy.inference import Inference
from cisim.ui.view import Panels, View
from cisim.ui.views.inference_rules import rule_rows, rule_table
from cisim.ui.views.inference_sets import in_hand, input_sets, output_sets
from cisim.ui.views.inference_surface import relief, response, surface


class InferenceView(View[Inference]):
    speed = (1, "phase")

    def main(self, model: Inference) -> Panels:
        return {"Rules": rule_rows}

    def upper(self, model: Inference) -> Panels:
        inputs, outputs = model.system.inputs, model.system.outputs
        # Every pair of three inputs; of more, the first against each of the others.
        pairs = [pair for pair in combinations(range(len(inputs)), 2) if len(inputs) == 3 or pair[0] == 0]
        panels = {}
        for o in range(len(outputs)):
            of = f" {o + 1}" if len(outputs) > 1 else ""
            if not pairs:
                panels[f"Response{of}"] = partial(response, o)
                continue
            panels[f"Surface{of}"] = partial(surface, o, pairs[0])
            if model.system.kind != "classes":
                panels[f"3-D{of}"] = partial(relief, o, pairs[0])
            for i, j in pairs[1:]:
                panels[f"Inputs {i + 1}, {j + 1}{of and ' →' + of}"] = partial(surface, o, (i, j))
        return panels

    def lower(self, model: Inference) -> Panels:
        return {"This stage": in_hand, "Inputs": input_sets, "Outputs": output_sets, "Rule list": rule_table}
