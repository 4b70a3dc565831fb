from bs4 import BeautifulSoup
from django.urls import reverse


def parse_html(response):
    return BeautifulSoup(response.content, "html.parser")


def get_review_page(moderator_client, film, **query):
    return parse_html(moderator_client.get(reverse("moderation-film", args=[film.pk]), query))


def post_action(moderator_client, film, page, action, **fields):
    fields |= {"action": action, "seen": page.select_one("[name=seen]")["value"]}
    return moderator_client.post(reverse("moderation-film", args=[film.pk]), fields)


def submit_action(moderator_client, film, action, **fields):
    """Post `action` from a fresh review page, and return the resulting page."""
    page = get_review_page(moderator_client, film)
    response = post_action(moderator_client, film, page, action, **fields)
    return (
        get_review_page(moderator_client, film)
        if response.status_code == 302
        else parse_html(response)
    )
