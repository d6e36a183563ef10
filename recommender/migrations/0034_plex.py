from django.db import migrations, models

import recommender.models.options


class Migration(migrations.Migration):
    dependencies = [
        ("recommender", "0033_viewings_and_hearts_so_far"),
    ]

    operations = [
        migrations.RemoveField(
            model_name="siteoptions",
            name="media_server",
        ),
        migrations.AddField(
            model_name="connection",
            name="profile",
            field=models.CharField(
                blank=True, help_text="The child's, if a parent is to approve.", max_length=100
            ),
        ),
        migrations.AddField(
            model_name="libraryitem",
            name="service",
            field=models.CharField(
                choices=[("server", "Jellyfin"), ("plex", "Plex"), ("letterboxd", "Letterboxd")],
                default="server",
                max_length=10,
            ),
        ),
        migrations.AddField(
            model_name="signout",
            name="service",
            field=models.CharField(
                choices=[("server", "Jellyfin"), ("plex", "Plex"), ("letterboxd", "Letterboxd")],
                default="server",
                max_length=10,
            ),
        ),
        migrations.AddField(
            model_name="siteoptions",
            name="plex_url",
            field=models.CharField(
                blank=True,
                help_text="As this site reaches it, like http://media:32400. For HTTPS, give its plex.direct name.",
                max_length=300,
                validators=[recommender.models.options.check_address],
                verbose_name="Plex's address",
            ),
        ),
        migrations.AlterField(
            model_name="connection",
            name="service",
            field=models.CharField(
                choices=[("server", "Jellyfin"), ("plex", "Plex"), ("letterboxd", "Letterboxd")],
                max_length=10,
            ),
        ),
        migrations.AlterField(
            model_name="siteoptions",
            name="media_server_url",
            field=models.CharField(
                blank=True,
                help_text="As this site reaches it, like http://media:8096. If it changes, members link again.",
                max_length=300,
                validators=[recommender.models.options.check_address],
                verbose_name="Jellyfin's address",
            ),
        ),
        migrations.AlterField(
            model_name="syncrecord",
            name="service",
            field=models.CharField(
                choices=[("server", "Jellyfin"), ("plex", "Plex"), ("letterboxd", "Letterboxd")],
                max_length=10,
            ),
        ),
    ]
