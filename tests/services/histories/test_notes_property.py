"""In any mix of logging, editing, removing, undoing, imports, syncs, corrections, merges and deletions,
no note or tag is lost, doubled or revived.

Every note and tag is a word of its own. The model knows only where each word belongs,
and who vouches for it. Films and days are few, so that viewings keep meeting.
"""

import json
import os
import re
from collections import Counter
from dataclasses import dataclass, field
from datetime import date
from itertools import count

from django.db import transaction
from django.db.models import F
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from recommender.formats.history.letterboxd_feed import read_feed
from recommender.models import Film, ImportRow, Statement, Viewing
from recommender.services import imports
from recommender.services.connections.histories import import_new
from recommender.services.datasets import leftovers
from recommender.services.duplicates import merges
from recommender.services.histories import diary, row_viewings, standings
from recommender.services.histories.diary_rules import UNDO_TIME
from tests.support.fixtures import add_films, export_text, import_text, make_member
from tests.support.letterboxd_feed import feed_item, feed_of

DAYS = [date(2024, 1, 2), date(2024, 2, 1), date(2024, 3, 3)]
any_one, any_day = st.integers(0, 11), st.sampled_from(DAYS)
WORD = re.compile(r"(?:note|tag)[0-9]+x")


@dataclass
class Note:
    film: int
    source: str  # By hand, Letterboxd, its feed, or a sheet.
    day: date
    vouchers: set = field(
        default_factory=set
    )  # The imports that brought it, or "kept" once none can take it.
    removal: int | None = None
    is_erased: bool = False

    @property
    def is_shown(self):
        return bool(self.vouchers) and not (self.removal or self.is_erased)


def words_on(viewing):
    return [*WORD.findall(viewing.note), *viewing.tags]


def pick(items, number):
    items = list(items)
    return items[number % len(items)]


class Diary(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.outer = transaction.atomic()
        self.outer.__enter__()
        self.ada, self.numbers = make_member("ada"), count(1)
        self.connection = self.ada.connections.create(service="letterboxd", state="linked")
        self.notes, self.removals, self.imports = {}, [], []
        for _ in range(3):
            self.new_film()

    def teardown(self):
        transaction.set_rollback(True)
        self.outer.__exit__(None, None, None)

    def new_film(self):
        number = next(self.numbers)
        return add_films((f"{chr(65 + number % 26) * 5} Story", 1900 + number))[0]

    def film(self, number):
        return pick(Film.objects.order_by("pk"), number)

    def viewing(self, number):
        return pick(self.ada.viewings.order_by("pk"), number)

    def new_note(self, film, source, day):
        word = f"note{next(self.numbers)}x"
        self.notes[word] = Note(film, source, day, {"kept"} if source == "hand" else set())
        return word

    def new_tag(self, film):
        word = f"tag{next(self.numbers)}x"
        self.notes[word] = Note(film, "hand", None, {"kept"})
        return word

    def tag_with(self, word):
        """The tag that a file gives beside this note."""
        tag = word.replace("note", "tag")
        self.notes.setdefault(tag, Note(self.notes[word].film, "a file's tag", None))
        return tag

    def told_by(self, source):
        return {word: note for word, note in self.notes.items() if note.source == source}

    def move_notes(self, source, target):
        for note in self.notes.values():
            note.film = target.pk if note.film == source else note.film

    def vouch(self, member_import, words):
        self.imports.append(member_import)
        for word in words:
            self.notes[word].vouchers.add(member_import.pk)

    @rule(film=any_one, day=any_day, has_note=st.booleans(), has_tag=st.booleans())
    def log(self, film, day, has_note, has_tag):
        film = self.film(film)
        note = self.new_note(film.pk, "hand", day) if has_note else ""
        viewing, _ = diary.log(self.ada, film, day, note, [self.new_tag(film.pk)] if has_tag else [])
        for tag in viewing.tags if has_tag else ():
            self.notes[tag].vouchers.add("kept")

    @precondition(lambda self: self.ada.viewings.exists())
    @rule(viewing=any_one, kept=st.integers(0, 2))
    def retag(self, viewing, kept):
        viewing = self.viewing(viewing)
        for tag in viewing.tags[:kept]:
            self.notes[tag].vouchers.add("kept")
        for tag in viewing.tags[kept:]:
            self.notes[tag].is_erased = True
        diary.change(self.ada, viewing.pk, tags=[*viewing.tags[:kept], self.new_tag(viewing.film_id)])

    @precondition(lambda self: self.ada.viewings.exists())
    @rule(viewing=any_one, kept=st.integers(0, 2))
    def rewrite(self, viewing, kept):
        viewing = self.viewing(viewing)
        words = WORD.findall(viewing.note)
        for word in words[:kept]:
            self.notes[word].vouchers.add("kept")
        for word in words[kept:]:
            self.notes[word].is_erased = True
        added = self.new_note(viewing.film_id, "hand", viewing.watched_on)
        diary.change(self.ada, viewing.pk, note="\n\n".join([*words[:kept], added]))

    @precondition(lambda self: self.ada.viewings.exists())
    @rule(viewing=any_one, day=any_day)
    def move_to_another_day(self, viewing, day):
        assert diary.change(self.ada, self.viewing(viewing).pk, watched_on=day).watched_on == day

    @precondition(lambda self: self.ada.viewings.exists())
    @rule(viewing=any_one)
    def remove(self, viewing):
        viewing = self.viewing(viewing)
        self.removals.append(diary.remove(self.ada, viewing.pk).pk)
        for word in words_on(viewing):
            self.notes[word].removal = self.removals[-1]

    @precondition(lambda self: self.removals)
    @rule(number=any_one)
    def undo_a_removal(self, number):
        self.removals.remove(removal := pick(self.removals, number))
        standings.undo_tap(self.ada, removal)
        for note in self.notes.values():
            note.removal = None if note.removal == removal else note.removal

    @precondition(lambda self: self.removals)
    @rule()
    def let_undo_pass(self):
        Statement.objects.filter(is_removal=True).update(said_at=F("said_at") - UNDO_TIME)
        Viewing.everything.update(erase_at=F("erase_at") - UNDO_TIME)
        diary.erase_removed_notes()
        self.removals = []
        for note in self.notes.values():
            note.is_erased |= bool(note.removal)

    @rule(
        source=st.sampled_from(["letterboxd", "feed", "sheet"]),
        new=st.lists(st.tuples(any_one, any_day), max_size=2),
        redated=st.none() | st.tuples(any_one, any_day),
        dates=st.sampled_from(["dmy", "mdy"]),
    )
    def bring_in(self, source, new, redated, dates):
        """All that the source has. Letterboxd corrects days, and a sheet is read in either order."""
        if redated and source != "sheet" and self.told_by(source):
            pick(self.told_by(source).values(), redated[0]).day = redated[1]
        for film, day in new:
            self.new_note(self.film(film).pk, source, day)
        films = Film.objects.in_bulk()
        rows = [(word, films[own.film], own.day) for word, own in self.told_by(source).items()]
        if rows and source == "feed":
            self.sync(rows)
        elif rows and source == "sheet":
            lines = [f"{film.title},{film.year},{day:%d/%m/%Y},{word}" for word, film, day in rows]
            text = "\n".join(["Title,Year,Seen on,Notes", *lines])
            self.vouch(import_text(self.ada, text, dates=dates), WORD.findall(text))
        elif rows:
            lines = [
                f"2024-05-05,{f.title},{f.year},https://boxd.it/{w[4:]},,,{w},{self.tag_with(w)},{d}"
                for w, f, d in rows
            ]
            text = "\n".join(
                ["Date,Name,Year,Letterboxd URI,Rating,Rewatch,Review,Tags,Watched Date", *lines]
            )
            self.vouch(import_text(self.ada, text, "reviews.csv"), WORD.findall(text))

    def sync(self, rows):
        """A sync imports only what is new to it, so its rows say which words it brought."""
        items = [feed_item(w[4:-1], f.title, f.year, day, kind="review", text=w) for w, f, day in rows[::-1]]
        known = list(self.ada.imports.values_list("pk", flat=True))
        import_new(self.connection, "Letterboxd", read_feed(feed_of(items)))
        for sync in self.ada.imports.exclude(pk__in=known):
            self.vouch(sync, WORD.findall(str(list(sync.rows.values_list("viewing")))))
        imports.run_pending()

    @rule()
    def import_own_export(self):
        if words := WORD.findall(text := export_text(self.ada)):
            self.vouch(import_text(self.ada, text), words)

    @precondition(lambda self: self.imports)
    @rule(number=any_one, is_undone=st.booleans())
    def undo_or_forget_an_import(self, number, is_undone):
        self.imports.remove(member_import := pick(self.imports, number))
        for note in self.notes.values():
            if member_import.pk in note.vouchers:
                note.vouchers = note.vouchers - {member_import.pk} | (set() if is_undone else {"kept"})
        (imports.undo_import if is_undone else imports.forget_import)(member_import)
        imports.run_pending()

    @precondition(lambda self: self.imports)
    @rule(film=any_one, way_round=st.sampled_from([None, "a film"]), is_put_back=st.booleans())
    def correct_matches(self, film, way_round, is_put_back):
        """Each of a film's rows goes to another film or to none, one import after another, and then back."""
        film = self.film(film)
        rows = list(ImportRow.objects.filter(film=film).order_by("pk" if is_put_back else "-pk"))
        other = way_round and self.new_film()
        for row in rows:
            imports.choose_film(row, other)
        assert set(self.exported()) == set(self.expected())
        for row in rows:
            imports.choose_film(row, film)

    @precondition(lambda self: Film.objects.count() > 1)
    @rule(film=any_one, other=any_one)
    def merge(self, film, other):
        keeper, duplicate = self.film(film), self.film(other)
        self.move_notes(duplicate.pk, keeper)
        merges.merge_films(keeper, [duplicate])
        self.new_film()

    @rule(film=any_one)
    def delete_a_film_and_choose_another(self, film):
        film_id, other = self.film(film).pk, self.new_film()
        leftovers.delete_in_turns(Film.objects.filter(pk=film_id))
        assert self.exported() == self.expected()
        for row in ImportRow.objects.filter(film=None).order_by("pk"):
            imports.choose_film(row, other)
        self.move_notes(film_id, other)
        for report in self.ada.imports.filter(name=row_viewings.KEPT_VIEWINGS):
            imports.forget_import(report)

    def exported(self):
        return Counter(WORD.findall(export_text(self.ada)))

    def expected(self):
        return Counter(word for word, note in self.notes.items() if note.is_shown)

    @invariant()
    def each_note_is_shown_once_and_on_its_film(self):
        shown = [(word, own.film_id) for own in self.ada.viewings.all() for word in words_on(own)]
        wanted = [(word, self.notes[word].film) for word in self.expected()]
        assert sorted(shown) == sorted(wanted), self.statements_about(
            (Counter(shown) - Counter(wanted)) + (Counter(wanted) - Counter(shown))
        )

    def statements_about(self, shown):
        film_ids = {film for _, film in shown}
        fields = ("film", "viewing", "source", "row__member_import", "is_removal", "told")
        said = Statement.objects.filter(film__in=film_ids, kind="diary").order_by("viewing", "pk")
        return "\n".join(map(str, said.values_list(*fields)))

    @invariant()
    def an_erased_note_is_nowhere(self):
        stored = json.dumps(
            [list(table._base_manager.values()) for table in (Statement, ImportRow, Viewing)], default=str
        )
        assert not [word for word in WORD.findall(stored) if self.notes[word].is_erased]

    @invariant()
    def every_film_in_the_diary_is_seen(self):
        seen = self.ada.marks.filter(kind="seen").values("film")
        assert not self.ada.viewings.exclude(film__in=seen).exists()


def test_no_note_is_lost_doubled_or_revived(db):
    """For a longer search, set RECSITE_TEST_EXAMPLES."""
    run_state_machine_as_test(
        Diary,
        settings=settings(
            max_examples=int(os.environ.get("RECSITE_TEST_EXAMPLES", 12)),
            stateful_step_count=25,
            derandomize=True,
            deadline=None,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        ),
    )
