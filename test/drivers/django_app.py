"""Writes a row through Django for each line of input, as test/internal/harness/drivers.go asks."""

import os
import sys
from pathlib import Path

import dj_database_url
import django
from django.conf import settings
from django.db import close_old_connections, connection, models, transaction
from django.utils import timezone

binding = Path(os.environ["BINDING"])
DATABASES = {"default": dj_database_url.parse((binding / "uri").read_text(), conn_max_age=600)}
DATABASES["default"]["OPTIONS"] = {"ssl": {"ca": str(binding / "ca.crt")}, "connect_timeout": 5, "read_timeout": 30}
if not (binding / "ca.crt").exists():
    del DATABASES["default"]["OPTIONS"]["ssl"]

settings.configure(DATABASES=DATABASES, USE_TZ=True, TIME_ZONE="Asia/Tokyo")
django.setup()


class Visit(models.Model):
    at = models.DateTimeField()

    class Meta:
        app_label = "app"
        db_table = "visits"


class Order(models.Model):
    note = models.TextField()

    class Meta:
        app_label = "app"
        db_table = "orders"


def run(statement):
    if statement.strip() == "transact":
        with transaction.atomic():
            order = Order.objects.create(note="django")
            return "ok" if Order.objects.get(pk=order.pk).note == "django" else "it read another row"
    if statement.strip() == "filter by date":
        # Without the time zone tables, this finds nothing and gives no error.
        return "ok" if Visit.objects.filter(at__date__lte=timezone.localdate()).exists() else "no row was found"
    with connection.cursor() as cursor:
        cursor.execute(statement)
    return "ok"


for statement in sys.stdin:
    try:
        print(run(statement), flush=True)
    except django.db.Error as error:
        print(repr(error), flush=True)
    close_old_connections()  # Django does this at the end of each request
