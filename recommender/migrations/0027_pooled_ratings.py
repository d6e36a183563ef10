from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("recommender", "0026_what_an_import_left_unread")]

    operations = [
        migrations.CreateModel(
            name="PooledRating",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("stars", models.FloatField()),
                ("rated_at", models.DateTimeField(null=True)),
                (
                    "film",
                    models.ForeignKey("recommender.film", models.CASCADE, related_name="pooled_ratings"),
                ),
                (
                    "user",
                    models.ForeignKey(
                        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+", db_index=False
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("user", "film"), name="one_pooled_rating")]
            },
        )
    ]
