from upcard_kit.first_release import answer_to_old_names

answer_to_old_names(__name__)
