"""The splitter's steps in order. A user's lexicon has its say after each of the two kernels."""

from hmmcore.kernels.compiled import I64, U8, fixed_types, kernel
from hmmcore.splitting.characters import SPACE, WRAP, Characters
from hmmcore.splitting.deciding.ends import decide_ends
from hmmcore.splitting.deciding.gaps import decide_cuts, join_units, propose_cuts
from hmmcore.splitting.deciding.linear import Judge
from hmmcore.splitting.deciding.readings import RuleFinder, decide_readings
from hmmcore.splitting.deciding.room import Room
from hmmcore.splitting.given.ends import settle_ends
from hmmcore.splitting.given.lines import break_meant_lines, line_ends
from hmmcore.splitting.pieces import END, cell, is_blank
from hmmcore.splitting.proposing.habits import Habits


@fixed_types
@kernel
def cut_units(
    data: U8, text: Characters, breaks: I64, habits: Habits, gaps: Judge, room: Room
) -> tuple[int, int, bool]:
    """Fill in the room's units and cuts.

    Returns their number, that of the room's first `lines`, at which a word may be broken, and
    whether any unit is a run that cannot be split.
    """
    lines, wraps = room.lines[: line_ends(data, text, breaks, room.lines)], 0
    break_meant_lines(text, lines)
    for at in lines:
        room.lines[wraps] = at
        wraps += text.codes[at] == WRAP
    count, foreign = propose_cuts(text, habits, room)
    decide_cuts(text, habits, gaps, count, room)
    return count, wraps, foreign


@fixed_types
@kernel
def read_tokens(
    text: Characters,
    count: int,
    per_line: bool,
    habits: Habits,
    ends: Judge,
    finder: RuleFinder,
    readings: Judge,
    room: Room,
) -> tuple[int, bool]:
    """From so many units, fill in the room's tokens, their ends and their chosen rules.

    Returns their number, and whether any holds white space.
    """
    units, spaced = room.units[:count], False
    for unit in range(count):
        spaced |= not room.cuts[unit] and text.kinds[cell(units, unit, END)] == SPACE
    tokens = room.tokens[: join_units(text, habits, units, room.cuts, room.tokens)]
    if per_line:
        for token in range(len(tokens) - 1):
            room.ends[token] = is_blank(tokens, token + 1)
    else:
        decide_ends(text, habits, tokens, ends, room)
        settle_ends(text, tokens, room.ends)
    decide_readings(text, habits, tokens, finder, readings, room)
    return len(tokens), spaced
