"""Replies that are hard to show."""

MARKDOWN = """## Your booking

Your code is **QX41LM** and it is *confirmed*. Read [the fare rules](https://example.com/rules) first.

1. Open `My trips`
2. Choose a flight
   - Mornings are cheaper
   - Evenings are quieter

| Fare | Change | Bags |
|---|---|--:|
| Economy | €50 | 1 |
| Business | Free | 2 |

> Changes close two hours before the flight.

```json
{"code": "QX41LM",
 "bags": 2}
```"""

AWKWARD = {
    "right to left": "تم تأكيد حجزك رقم QX41LM إلى لشبونة. هل تريد شيئًا آخر؟\nYour booking is confirmed.",
    "right to left, formatted": "**ההזמנה אושרה!** אפשר:\n\n- לשנות [תאריך](https://example.com)\n- להוסיף 2 מזוודות",
    "Chinese and emoji": "您的航班已改签到**三月九日**。祝您旅途愉快。👩‍👩‍👧 ✈️ 🇵🇹" * 4,
    "one word": "Donaudampfschifffahrt" * 40,
    "20,000 characters": " ".join(f"Fare rule {n} lets you change the day for a fee of {n} euros." for n in range(340)),
}


def markup(address):
    """Each way in which a reply could make a browser run something or fetch from the address."""
    tags = (
        f'<script>window.ran = 1</script><img src="{address}/loaded" onerror="window.ran = 1">'
        f'<iframe src="{address}/loaded"></iframe><link rel="stylesheet" href="{address}/loaded">'
        f'<style>@import "{address}/loaded";</style><meta http-equiv="refresh" content="0; url={address}/loaded">'
        '</p></div><i hx-get="/loaded" hx-trigger="load"></i>'
    )
    links = (
        f'![A map]({address}/loaded.png) [Pay here]({address}/pay) [Quoted](<{address}/" onerror="window.ran = 1>) '
        "[Run](javascript:window.ran=1) [Run](JaVa&#83;cript:window.ran=1) [Data](data:text/html,loaded) [In](/loaded)"
    )
    return [tags, f"**Formatted** {tags}\n\n{links}", "The last words"]
