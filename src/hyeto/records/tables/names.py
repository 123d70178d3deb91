"""What a column's name says, in English, Spanish, Portuguese, French, Italian, German and Dutch."""

import re
import unicodedata
from functools import lru_cache

_MONTHS = [
    "january enero janeiro janvier januar januari janner",
    "february febrero fevereiro fevrier februar februari",
    "march marzo marco mars marz maerz mrz maart mrt",
    "april abril avril",
    "may mayo maio mai mei",
    "june junio junho juin juni",
    "july julio julho juillet juli",
    "august agosto aout augustus",
    "september septiembre setiembre setembro septembre",
    "october octubre outubro octobre oktober",
    "november noviembre novembro novembre",
    "december diciembre dezembro decembre dezember",
]
MONTHS = {
    word[:length]: number
    for number, words in enumerate(_MONTHS, start=1)
    for word in words.split()
    for length in (3, 4, 5, None)
    if word[:length] != "jui"
}

_RAIN = (
    r"rain|rains|rainfall\w*|\w*precip\w*|prcp|prec|prectot\w*|ppt|pcp|pcpn|lluvias?|chuvas?"
    r"|pluies?|pluvio\w*|\w*niederschl\w*|regen|regen(menge|hoehe|hohe|summe|val)|\w*neerslag\w*"
    r"|(daily|monthly|hourly|total)rain\w*|rain(mm|in|cm)|pioggia|piogge"
)
_NOT_A_DEPTH = (
    r"days|dias|jours|tage|dagen|number|numero|nombre|anzahl|aantal|hours|duration|duree|dauer|duur"
    r"|probability|prob|chance|cover|type|form|\w+sform|max\w*|min(?<!\d min)|minimum|anom\w*"
    r"|normal|lag\w*|lead|next|tomorrow|yesterday|prev\w*|target|future|forecast|risk|manana"
    r"|amanha|demain|morgen|precipitable|year to date|ytd|annual|anual|rolling|t \d"
    r"|precip(prob\w*|cover|type)|giorni|durata|probabilita|domani"
)
_OTHER_WEATHER = (
    r"temp\w*|t|t ?(max|min|avg|mean|med|moy)|t[xngm]|tas(max|min)?|t 2 m|(max|min)(temp|t)|dew\w*"
    r"|humid\w*|humedad|umidade|\w*feuchte?|\w*vochtigheid|rh|press\w*|presion|pres|m?slp|luftdruck"
    r"|luchtdruk|wind|windspeed|wspd|viento|vento?|sun|sunshine|cloud\w*|snow\w*|evap\w*|et [0o]"
    r"|pet|radiation|solar|flow|streamflow|discharge|caudal|vazao|debit|abfluss|level|stage|price"
    r"|sales|hpa|degc"
)

# The first pattern that matches the whole name, less what is in brackets, gives the role.
_ROLES = {
    "year": r"(water |hydro\w* |local )?(years?|yr|yy|yyyy|ann?os?|anio|annees?|an|aaaa|jahr|jaar)"
    r"( hidro\w*| hydro\w*)?",
    "month": r"(local )?(months?|mon|mo|mm|mes|meses?|mois|monat|maand)",
    "day": r"(local )?(days?|dd|dy|dias?|jours?|jj|giorno|tag|dag|day of (the )?month)",
    "day of year": r"doy|yday|jday|day of (the )?year|julian( day)?",
    "hour": r"(hours?|hr|hh|hh ?mm|hora|heure|stunde|uur|uhrzeit)( (utc|gmt|local|medicao))?",
    "minute": r"minutes?|minuto|minuut|mi",
    "period": r"period over which .*|days? (of accumulation|accumulated)|accumulation days",
    "flag": r"(.* )?(flags?|[qms]flag|quality|qual|qc|qa|status|attributes|completeness|source"
    r"|calidad|qualidade|qualite|qualitaet\w*|qualitat\w*|kwaliteit|ind|indicator)( .*)?|qn?( .+)",
    "date": rf"(?!.*\b({_RAIN}|value)\b)(.* )?(dates?|\w*datum|fecha\w*|data|datetime|time"
    r"|timestamp|zeit\w*|tijd\w*|period[eo]?|year ?month|(yyyy|aaaa)mm\w*)( .*)?",
    "latitude": r"(station |geo )?(lat|latitude?|breite|breedtegraad)( (deg\w*|dd|n))?",
    "longitude": r"(station |geo )?(lon|long|lng|longitude?|laenge|lange|lengtegraad)"
    r"( (deg\w*|dd|e))?",
    "station": r"(.* )?(stations?|stn|staid|site|gauge|location|subdivision|estacion|estacao"
    r"|postos?|poste|stationsnummer|stationsname|indicativo|(climate|wmo) id)"
    r"( (id|name|number|no|nr|num|code|codigo|abbr))?",
    "element": r"element|elemento|variable|variavel|parameter|parametro|parametre|datatype",
    "unit": r"units?|unidad|unidade|unite|einheit|eenheid",
    "identifier": r"(.* )?(id|code|codigo|souid|elev|elevation|altitude?|alti|unnamed \d+)( m)?"
    r"|(system )?index( \d)?|height|altura|no|nr|row|record|serial|sl? no|week|weekday|name|",
    "rain": rf"(?!.*\b({_NOT_A_DEPTH})\b)(.* )?({_RAIN})( .*)?",
    "rain code": r"(p|pr|pp|r|rr|rf|rd|rs|rsk|tp|ns|rr \d+)( (mm|cm|in|sum|total))?",
    "value": r"(data |daily |monthly )?(values?|valor|valeur|\w*wert|waarde|amount|depth|total"
    r"|obs|observed|mm|inch|inches|millimet\w+)( (mm|cm|in))?",
    "weather": rf"(.* )?({_OTHER_WEATHER})( .*)?",
}
_PATTERNS = {name: re.compile(pattern) for name, pattern in _ROLES.items()}
TIME_ROLES = ("date", "year", "month", "day", "day of year")
RAIN_ROLES = ("rain", "rain code")
MEASURE_ROLES = (*RAIN_ROLES, "value", "weather", "other")


def fold(text: str) -> str:
    """Return the lower-case words and numbers of a text, without accents: RainMax is rain max."""
    letters = (c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", "".join(letters))
    return " ".join(re.findall(r"[a-z]+|\d+", spaced.lower()))


@lru_cache(maxsize=4096)
def role(name: str) -> str:
    """Return what a column of this name holds, or "other"."""
    words = fold(re.sub(r"[(\[].*[)\]]", " ", name[:200])) or fold(name[:200])
    # Of a name in another script at most its unit is left, and there mm is no month.
    if words in ("", "mm") and any(letter.isalpha() and not letter.isascii() for letter in name):
        return "value" if words else "other"
    return next((kind for kind, known in _PATTERNS.items() if known.fullmatch(words)), "other")


def mentions_rain(text: str) -> bool:
    return bool(re.search(rf"\b({_RAIN})\b", fold(text)))


def month_named(name: str) -> int | None:
    """Return the month of a column such as Jan, janv. or Rain_Jan (mm)."""
    words = [word for word in fold(name).split() if word not in ("mm", "cm", "in", "inches")]
    months = [MONTHS[word] for word in words if word in MONTHS]
    plain = all(word in MONTHS or re.fullmatch(f"{_RAIN}|p|rr|total", word) for word in words)
    return months[0] if len(set(months)) == 1 and plain else None
