"""Synthetic subtitle files."""

ENGLISH = [
    "I think we should take the boat out before the rain comes.",
    "Did you tell your mother where we were going?",
    "Look at that, the lighthouse is still shining.",
    "Thank you for the sandwiches, they were very good.",
    "We can all go home now and have some supper.",
]
SPANISH = [
    "Creo que debemos sacar el barco antes de que llegue la lluvia.",
    "¿Le dijiste a tu madre adónde íbamos esta mañana?",
    "Mira eso, el faro sigue brillando sobre las rocas.",
]
HARSH_LINE = "Get in the fucking boat, or I will blow your fucking head off."
ADVERT = b"1\n00:00:06,000 --> 00:00:12,000\nBecome a VIP member to remove all ads: osdb.link/vip\n"


def build_srt(minutes=92, lines=ENGLISH, start_minute=0, interval=15):
    def format_time(seconds):
        return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02},000"

    times = enumerate(range(start_minute * 60, minutes * 60, interval))
    cues = (
        f"{index + 1}\n{format_time(time)} --> {format_time(time + 3)}\n"
        f"{lines[index % len(lines)]}\n\n"
        for index, time in times
    )
    return "".join(cues).encode()
