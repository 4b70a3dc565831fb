from ratings.models import libraries
from ratings.models.catalogue import Alias, FinishedImport, Pin, ServiceId, Word
from ratings.models.episodes import Episode, Season
from ratings.models.evidence import CountryCertificate, Plot, StaleTitle
from ratings.models.film import Film
from ratings.models.job import Job, Worker
from ratings.models.model_version import ModelVersion
from ratings.models.moderation import Action, Case, Flag, Report
from ratings.models.prediction import Prediction
from ratings.models.script import Script
from ratings.models.sources import Check, Demand, Download, Source
from ratings.models.verdict import Verdict
