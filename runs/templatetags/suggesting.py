from django import template

from conditions.kinds import read_condition

register = template.Library()
register.filter(read_condition)
