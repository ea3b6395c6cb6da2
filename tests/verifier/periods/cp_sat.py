"""The rules of a period with OR-Tools CP-SAT doing both searches: for sums, and for choices.

What is no search comes from the brute force, and so does any search that is too small to need a
solver. `seconds` is the CPU time spent on building and solving models, and on nothing else.
"""

import time
from decimal import Decimal

from ortools.sat.python import cp_model

from tests.verifier.periods.brute_editions import edition_of
from tests.verifier.periods.brute_force import difference

_FEW_ITEMS = 6


class _Solutions(cp_model.CpSolverSolutionCallback):
    def __init__(self, taken):
        super().__init__()
        self._taken, self.found = taken, []

    def on_solution_callback(self):
        self.found.append(tuple(item for item, flag in self._taken.items() if self.value(flag)))


def _solver():
    solver = cp_model.CpSolver()
    solver.parameters.num_workers = 1
    return solver


def _solve(model, chosen, assumptions=()):
    """The candidates of some solution, or None."""
    model.clear_assumptions()
    model.add_assumptions(assumptions)
    solver = _solver()
    if solver.solve(model) == cp_model.INFEASIBLE:
        return None
    return [candidate for candidate, flag in chosen.items() if solver.value(flag)]


class _Searches:
    seconds = 0.0

    def selections(self, anchor, eligible, most, exact):
        if len(eligible) <= _FEW_ITEMS or most == 1:
            return super().selections(anchor, eligible, most, exact)
        start = time.process_time()
        fees = [Decimal(fee) for fee in self.policy["fees"]]
        # The difference as booked and as discounted, and what each may come to.
        sums = [(0, [0])] if exact else [(0, [-fee for fee in fees]), (1, [0])]
        found = set()
        for discounts, goals in sums:

            def units(item, discounts=discounts):
                less = item.less * (1 if item.value > 0 else -1) if item.is_row else 0
                return int((difference([item]) + discounts * less) / self.unit)

            goals = [int(goal / self.unit) for goal in goals if goal % self.unit == 0]
            if not goals or (
                discounts and not any(i.is_row and i.less for i in {*anchor, *eligible})
            ):
                continue
            model = cp_model.CpModel()
            taken = {item: model.new_bool_var("") for item in eligible}
            model.add_linear_constraint(sum(taken.values()), 1, most)
            total = sum(map(units, anchor)) + sum(units(i) * flag for i, flag in taken.items())
            model.add_linear_expression_in_domain(total, cp_model.Domain.from_values(goals))
            solver, solutions = _solver(), _Solutions(taken)
            solver.parameters.enumerate_all_solutions = True
            # For a subset sum, the search is quicker without the linear relaxation.
            solver.parameters.linearization_level = 0
            solver.solve(model, solutions)
            found.update(solutions.found)
        self.seconds += time.process_time() - start
        return found

    def best_choices(self, candidates):
        """Not all of them, but enough to show every way in which they differ."""
        if len(candidates) <= 2:
            return super().best_choices(candidates)
        start = time.process_time()
        items = frozenset().union(*candidates)
        lines = [item for item in items if not item.is_row]

        def packing():
            model = cp_model.CpModel()
            chosen = {candidate: model.new_bool_var("") for candidate in candidates}
            used = {item: model.new_bool_var("") for item in items}
            for item, flag in used.items():
                model.add_exactly_one([~flag, *(v for c, v in chosen.items() if item in c)])
            return model, chosen, used

        # The most lines that are no subset of a best set so far are another best set.
        model, chosen, used = packing()
        model.maximize(sum(used[line] for line in lines))
        best = []
        while (choice := _solve(model, chosen)) is not None:
            best.append(choice)
            model.add_bool_or([used[b] for b in lines if not any(b in c for c in choice)])

        model, chosen, used = packing()
        aims = [model.new_bool_var("") for _ in best]
        model.add_bool_or(aims)
        for aim, choice in zip(aims, best, strict=True):
            explained = [used[b] for b in lines if any(b in c for c in choice)]
            model.add_bool_and(explained).only_enforce_if(aim)
        for candidate, flag in chosen.items():
            if all(candidate not in choice for choice in best):
                best += filter(None, [_solve(model, chosen, [flag])])
        for item, flag in used.items():
            if all(any(item in c for c in choice) for choice in best):
                best += filter(None, [_solve(model, chosen, [~flag])])
        self.seconds += time.process_time() - start
        return [(choice, frozenset().union(*choice)) for choice in best]


class SolverRules:
    """The brute force of the policy's edition, with its searches replaced."""

    def __new__(cls, fields, policy):
        return type(cls.__name__, (_Searches, edition_of(policy)), {})(fields, policy)
