import pytest
from bs4 import BeautifulSoup
from django.contrib.auth.models import User
from django.test import Client
from django.urls import reverse
from django.utils.html import escape

from ratings.acquisition.setup import FREE_SERVICES
from ratings.models import FinishedImport, Job, Source
from ratings.web.accounts.first_admin import create_first_admin_path
from tests.factories import make_film, make_prediction
from tests.sources.fakes import FakeResponse

pytestmark = pytest.mark.usefixtures("db", "services")

ACCOUNT = {"username": "owner", **dict.fromkeys(["password1", "password2"], "a-long-odd-phrase")}
FORM = {**ACCOUNT, "free_sources": "on", "contact": "owner@example.org"}


def get_enabled_names():
    return set(Source.objects.filter(enabled=True).values_list("name", flat=True))


def test_one_form_states_the_terms_creates_the_admin_and_starts_the_imports(client):
    link = create_first_admin_path()
    page = BeautifulSoup(client.get(link).content, "html.parser")
    [form] = page.select("main form")
    assert len(form.select("button")) == 1 and form.select("[name=free_sources][checked]")
    assert all(item.terms in form.text and item.domains[0] in form.text for item in FREE_SERVICES)

    response = client.post(link, FORM, follow=True)

    assert response.resolver_match.url_name == "operations-progress"
    assert User.objects.get().is_superuser
    assert get_enabled_names() == {"imdb_datasets", "wikidata", "wikipedia"}
    assert Job.objects.filter(kind="import_catalogue").count() == 2
    assert all(
        escape(source.service.purpose) in response.text
        for source in response.context["keyed_sources"]
    )


@pytest.mark.parametrize("contact", ["", "not an address"])
def test_an_invalid_contact_creates_nothing(client, contact):
    response = client.post(create_first_admin_path(), FORM | {"contact": contact})
    assert list(response.context["form"].errors) == ["contact"]
    assert not User.objects.exists() and not get_enabled_names()


def test_declined_sources_stay_off_until_the_checklists_button(client):
    client.post(create_first_admin_path(), ACCOUNT)
    assert User.objects.exists() and not get_enabled_names()

    url = reverse("operations-checklist")
    assert client.post(url, {"action": "free"}).context["form"].errors
    client.post(url, {"action": "free", "contact": FORM["contact"]})
    assert client.get(url).context["done"]["free_sources"]


def test_a_repeated_submission_leads_to_the_sign_in_page(client):
    link = create_first_admin_path()
    client.post(link, ACCOUNT)
    response = Client().post(link, ACCOUNT, follow=True)
    assert response.resolver_match.url_name == "login"
    assert User.objects.count() == 1


def test_a_failing_source_is_named_and_its_step_is_not_ticked(client, services):
    services.wikidata.queue_response(FakeResponse(500), times=9)
    assert (
        "Wikidata is not working" in client.post(create_first_admin_path(), FORM, follow=True).text
    )

    fields = {"action": "on", "source": "subdl", "api_key": "a-key"}
    done = client.post(reverse("operations-checklist"), fields, follow=True).context["done"]
    assert not done["free_sources"] and not done["keyed_sources"]


def test_the_progress_page_counts_answered_titles_and_imports(staff_client):
    make_film(certificate="R")
    make_prediction(make_film(), basis=["plot"])
    make_film()
    FinishedImport.objects.create(name="imdb", titles=1234)
    Job.objects.create(kind="import_catalogue", key="wikidata", state="running", note="Page 2")

    response = staff_client.get(reverse("operations-progress"))

    assert (response.context["answered_count"], response.context["title_count"]) == (2, 3)
    assert "1,234 titles" in response.text and "Page 2" in response.text
    assert not staff_client.get(reverse("operations-checklist")).context["done"]["catalogue"]
