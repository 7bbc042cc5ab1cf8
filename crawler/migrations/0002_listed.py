from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("crawler", "0001_initial")]
    operations = [migrations.RenameField("crawlsource", "from_shell", "is_ad_hoc")]
