from django.db import migrations

COPY = "INSERT INTO {} (digest, contents, answer, sent_at) SELECT digest, contents, answer, sent_at FROM {}"


class Migration(migrations.Migration):

    dependencies = [
        ('accounts', '0003_names_fold_alike'),
        ('core', '0001_initial'),
    ]

    operations = [
        migrations.RunSQL(
            COPY.format('core_requestkey', 'accounts_requestkey'),
            [COPY.format('accounts_requestkey', 'core_requestkey'), 'DELETE FROM core_requestkey'],
        ),
        migrations.DeleteModel(name='RequestKey'),
    ]
