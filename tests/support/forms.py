from bs4 import BeautifulSoup


def as_sent(page, selector="form[id$=_form]"):
    """What a browser would post from a page's form, if nobody touched it."""
    sent = {}
    for control in BeautifulSoup(page.text, "html.parser").select_one(selector).select("[name]"):
        kind = control.get("type")
        if kind == "submit" or (kind in ("checkbox", "radio") and not control.has_attr("checked")):
            continue
        if control.name == "textarea":
            value = control.text.removeprefix("\n")
        elif control.name == "select":
            value = (control.select_one("[selected]") or control.option)["value"]
        else:
            value = control.get("value", "on" if kind == "checkbox" else "")
        sent.setdefault(control["name"], []).append(value.replace("\n", "\r\n"))
    return sent
