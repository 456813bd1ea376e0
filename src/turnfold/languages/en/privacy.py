"""English words that tell what a number or a string is. Each entry is a regular expression."""

PHONE = (
    r"(?:tele|cell|smart)?phones?", "tel", "mobile", "cell", "fax", "call(?:s|ed|ing)?", "dial(?:ed|led)?", "ring",
    r"text me", "sms", "whatsapp", "landline", "hotline", "voicemail", "reach(?:ed)?", "contact", "msisdn",
    r"(?:my|his|her|their|your|new|home|work|office) number", "messages? (?:to|on|at)", "answering",
)  # fmt: skip
PHONE_LABEL = ("office", "home", "work", "desk", "mobile", "cell", "fax")
"""These name a phone number only when they stand right beside it."""
CARD = ("cards?", "visa", "mastercard", "amex", "maestro", "credit", "debit", "cc", "pan", "bank account", "iban")
NATIONAL_ID = ("ssn", "social security", "national id", "id card", "identity", "itin")
NOT_PERSONAL = (
    "orders?", "tracking", "invoice", "ticket", "ref(?:erence)?", "serial", "sku", "isbn", "imei", "transaction",
    "confirmation", "booking", "reservation", "timestamp", "time", "epoch", "version", "build", "commit", "item",
    "product", "licen[cs]e", "amount", "total", "size", "bytes", "seed", "offset", "count", "zip", "postal", "case",
    "(?:created|updated|expires)(?: at)?", "ts", "price",
)  # fmt: skip
"""A number that is introduced by one of these is no phone number or card, however much it looks like one."""
SECRET = (
    "pass(?:word|wd|code|phrase)s?", "pwd", "pin(?: code| number)?", "secret(?: key)?", "token", "credentials?", "otp",
    "(?:api|access|private|license|licence|ssh|encryption|signing) ?key", "cvv", "cvc",
    "(?:verification|security|access|door|login|recovery) code",
)  # fmt: skip
