from django.db import migrations, models

import recommender.models.options


class Migration(migrations.Migration):
    dependencies = [
        ("recommender", "0018_events_and_keys"),
    ]

    operations = [
        migrations.AddField(
            model_name="siteoptions",
            name="contact",
            field=models.CharField(
                blank=True,
                help_text="Wikimedia allows 200 requests a minute from a site that gives a contact, and 10 without. It is sent to Wikimedia, Letterboxd and the hosts of posters.",
                max_length=200,
                validators=[recommender.models.options.check_contact],
                verbose_name="your email or web address",
            ),
        ),
    ]
