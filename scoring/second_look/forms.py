from django import forms

from scoring.second_look.doubts import MOST_SENT


class SendingForm(forms.Form):
    count = forms.IntegerField(label="How many", min_value=1, max_value=MOST_SENT, initial=20)
