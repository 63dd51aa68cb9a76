from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Job",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("task", models.CharField(max_length=200)),
                ("key", models.CharField(max_length=200)),
                ("payload", models.BinaryField()),
                ("quick", models.BooleanField()),
                ("due", models.FloatField()),
                ("ticket", models.CharField(blank=True, max_length=32)),
                ("tries", models.PositiveIntegerField()),
                ("sent", models.FloatField()),
            ],
            options={
                "default_permissions": (),
                "indexes": [models.Index(fields=["quick", "due"], name="job_due")],
                "constraints": [models.UniqueConstraint(fields=("task", "key"), name="one_job_per_key")],
            },
        ),
    ]
