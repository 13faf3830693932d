"""Every number that decides whether something is recalled, and how much of it.

`bench recall` shows what a change does. The ranking's weights, which are fitted, are in ranking.py.
"""

from typing import NamedTuple

from ..core.clock import HOUR


class Ramp(NamedTuple):
    """Turns a measure into a share: 0 up to `low`, 1 from `high`."""

    low: float
    high: float

    def share(self, value: float) -> float:
        return min(max((value - self.low) / (self.high - self.low), 0), 1)


class Gate(NamedTuple):
    """What opens the gate for one kind of message. Either measure is enough."""

    words: Ramp  # telling words shared with one entry
    meaning: Ramp  # how far the nearest embedding stands out from the rest
    least_words: float = 0  # in the message, for its embedding to count


REMARK = Gate(Ramp(0.4, 1), Ramp(0.6, 0.9), least_words=0.7)
CONFIDING = Gate(Ramp(0.15, 0.5), Ramp(0.3, 0.5))  # a feeling, or a full remark on oneself
FULL_REMARK = 2.5  # telling words
QUESTION_ON_THE_PAST = Gate(Ramp(0.03, 0.18), Ramp(0.35, 0.55))
OTHER_QUESTION = Gate(Ramp(0.15, 0.3), Ramp(0.48, 0.6), least_words=0.5)

# A search by hand: the share of its words that the best entry has.
SEARCH_HAS_WORDS = 0.75
SEARCH_IS_NEAR = 0.3  # or this much of one telling word, which is more than half of 护照 counts
LOOKUP_WORDS = 2  # telling words. A search with no more sets what has them apart from the rest
LOOKUP_MATCH = 0.5  # of the best match in words, or in meaning

# How telling a word is, where a rare one counts 1.
EVERYDAY_WORD = 0.15
SHORT_NUMBER = 0.3
COMMONEST_WORD, RAREST_WORD = 0.25, 1.1
EVERYDAY_CHARACTER, EVERYDAY_CHARACTER_ASKED = 0.08, 0.3
HALF_WORD, LONE_CHARACTER = 0.5, 0.9
# How far a character accounts for itself, without its neighbour.
EVERYDAY_ALONE, HALF_WORD_ALONE, BESIDE_EVERYDAY_ALONE = 0.3, 0.45, 0.75
NEXT_LINE = 0.7  # a word of a question that is in the line before or after a match

# Shares of the budget.
REMARK_SHARE = 0.25  # a remark needs a reminder, not a file
TASK_SHARE = 0.25  # at most, for what looks like general knowledge
LINK_SHARE = 1 / 3
VITAL_SHARE = 0.3
EPISODE_SHARE = 0.15  # for those that a remark touches, with their lines
OWN_WORDS_SHARE = 0.2  # the bot's notes on itself
SHARED_PAST_SHARE = 0.25  # the first conversation, or the last one when it is asked for
AFTER_GAP_SHARE = 0.1
SMALLEST_BLOCK = 120  # tokens: once anything is relevant, there is room for a line or two
SHARE_OF_CHAT, FEWEST_HITS = 0.25, 12  # a young chat is not recalled whole for fitting the budget
TYPICAL_LINE = 40  # tokens

# The lane.
LANE_SHARE_LIGHT = 0.05  # beside small talk, for the notes that it touches
LANE_SHARE_LOOKUP = 0.1  # beside a feeling, a task, or a question that the search is to answer
LANE_SHARE = 0.2  # beside a bare question, for the notes that it touches
LANE_SHARE_PERSONAL = 0.4  # at most, when the speaker talks of their own life
LANE_SHARE_EVERYTHING = 0.8  # when they ask what is known of someone
SUBSTANCE = Ramp(1.2, 3.5)  # telling words in a message, and how much of its share the lane fills
LANE_TOUCHED = 1.3  # the score from which a message touches a note
LANE_EPISODE = 2.5  # and an episode

RAISED_AT_MOST, RAISED_WITHIN = 2, 6 * HOUR  # of what remarks bring up unasked
GAP = 6 * HOUR  # of silence in a private chat, after which it is picked up again
REPLIES_AFTER_GAP = 2
REPEATS = 0.6  # the share of a note's words in its line, from which it only repeats that line
COPIES = 5  # of one text, from which they are shown as one line
FLOOD = 20  # near-copies in quick succession, from which those are too
