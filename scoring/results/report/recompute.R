# Recomputes the report's numbers from the data, and compares them with what tomlab reported.
# Needs R 4.2 or later, and lme4 for mixed models. In this folder, run: Rscript recompute.R

read <- function(path) {
  rows <- read.csv(path, colClasses = "character", na.strings = character(), encoding = "UTF-8")
  names(rows)[1] <- "test"  # without the byte-order mark
  rows
}
agreed <- TRUE
check <- function(title, reported, keys, recompute, near = function(a, b) abs(a - b) < 1e-5) {
  if (nrow(reported) == 0) return(invisible())
  ours <- do.call(rbind, lapply(seq_len(nrow(reported)), function(i) recompute(reported[i, ])))
  theirs <- do.call(cbind, lapply(reported[colnames(ours)], as.numeric))
  same <- ifelse(is.na(ours) | is.na(theirs), is.na(ours) & is.na(theirs), near(ours, theirs))
  cat("\n", title, "\n", sep = "")
  print(cbind(reported[keys], signif(ours, 5), agrees = apply(same, 1, all)), row.names = FALSE)
  agreed <<- agreed && all(same)
}
options(width = 200)

totals <- merge(read("data/totals.csv"), read("check/groups.csv"))
totals <- totals[totals$complete == "true" & totals$maximum != "0", ]
check("Totals", read("check/descriptives.csv"), c("test", "scale", "group"), function(row) {
  own <- merge(totals, row[c("test", "scale", "group")])
  x <- as.numeric(own$points)
  interval <- if (length(unique(x)) > 1) t.test(x)$conf.int else c(NA, NA)
  c(n = length(x), mean = mean(x), sd = sd(x), min = min(x), max = max(x), low = interval[1],
    high = interval[2], percent = mean(100 * x / as.numeric(own$maximum)))
})

# Cohen's kappa, with the standard error of Fleiss, Cohen and Everitt (1969).
cohen <- function(ratings, unit) {
  pairs <- merge(ratings, ratings, by = unit)
  pairs <- pairs[pairs$rater.x < pairs$rater.y, ]
  levels <- unique(ratings$value)
  p <- table(factor(pairs$value.x, levels), factor(pairs$value.y, levels)) / nrow(pairs)
  chance <- sum(rowSums(p) * colSums(p))
  k <- (sum(diag(p)) - chance) / (1 - chance)
  terms <- diag(length(levels)) - outer(colSums(p), rowSums(p), "+") * (1 - k)
  variance <- (sum(p * terms^2) - (k - chance * (1 - k))^2) / (1 - chance)^2 / nrow(pairs)
  reach <- qnorm(0.975) * sqrt(max(variance, 0))
  c(n = nrow(pairs), kappa = k, low = k - reach, high = k + reach)
}
ratings <- read("data/ratings.csv")
ratings <- ratings[ratings$rater_kind == "person", ]
check("Agreement", read("check/kappa.csv"), c("test", "criterion", "control"), function(row) {
  own <- merge(ratings, row[c("test", "criterion", "control")])
  distinct <- unique(own[own$repeated == "false", c("answer_id", "rater", "value")])
  responses <- cohen(own, c("run", "sitting", "language", "story_id", "question_id", "answer_id"))
  c(cohen(distinct, "answer_id"), by_response = responses[["kappa"]])
})

# Kappa's interval bootstrapped by card. R draws other resamples than tomlab did, so each reported
# end must lie within 1.5 percentiles of R's, which is about four times the error of resampling.
set.seed(1)
drawn <- list()
check("Intervals bootstrapped by card", read("check/bootstrap.csv"), c("test", "criterion", "control"), function(row) {
  own <- merge(ratings[ratings$repeated == "false", ], row[c("test", "criterion", "control")])
  own$card <- ave(as.numeric(own$answer_id), paste(own$run, own$sitting, own$language, own$story_id, own$round), FUN = min)
  own <- unique(own[c("card", "answer_id", "rater", "value")])
  pairs <- merge(own, own, by = c("card", "answer_id"))
  pairs <- pairs[pairs$rater.x < pairs$rater.y, ]
  levels <- unique(own$value)
  cards <- unclass(table(pairs$card, interaction(factor(pairs$value.x, levels), factor(pairs$value.y, levels))))
  kappas <- replicate(10000, {
    p <- prop.table(matrix(tabulate(sample.int(nrow(cards), replace = TRUE), nrow(cards)) %*% cards, length(levels)))
    chance <- sum(rowSums(p) * colSums(p))
    (sum(diag(p)) - chance) / (1 - chance)
  })
  at <- function(...) quantile(kappas, c(...), na.rm = TRUE, names = FALSE)
  drawn$from <<- rbind(drawn$from, at(0.01, 0.96))
  drawn$to <<- rbind(drawn$to, at(0.04, 0.99))
  c(low = at(0.025), high = at(0.975))
}, near = function(ours, theirs) theirs > drawn$from - 1e-5 & theirs < drawn$to + 1e-5)

# The p-values of the comparisons, before Holm's correction.
observations <- read("check/observations.csv")
observations$value <- as.numeric(observations$value)
check("Comparisons", read("check/tests.csv"), c("test", "comparison", "method", "x", "y"), function(row) {
  d <- merge(observations, row[c("test", "comparison")])
  x <- d$value[d$group == row$x]
  y <- d$value[d$group == row$y]
  differences <- function() {
    both <- merge(d[d$group == row$x, ], d[d$group == row$y, ], by = "pair")
    round(both$value.x - both$value.y, 10)
  }
  exact <- function(values, n) n < 50 && !anyDuplicated(values)
  c(p = switch(row$method,
    two_way_anova = {
      sums <- list(first = "contr.sum", second = "contr.sum")
      drop1(lm(value ~ first * second, d, contrasts = sums), . ~ ., test = "F")[row$x, "Pr(>F)"]
    },
    one_way_anova = oneway.test(value ~ group, d, var.equal = TRUE)$p.value,
    welch_anova = oneway.test(value ~ group, d)$p.value,
    kruskal_wallis = kruskal.test(d$value, factor(d$group))$p.value,
    games_howell = with(t.test(x, y), ptukey(
      abs(statistic[[1]]) * sqrt(2), length(unique(d$group)), parameter[[1]], lower.tail = FALSE
    )),
    student_t = , one_case_t = t.test(x, y, var.equal = TRUE)$p.value,
    welch_t = t.test(x, y)$p.value,
    paired_t = t.test(differences())$p.value,
    wilcoxon = {
      v <- differences()
      wilcox.test(v, exact = exact(c(0, abs(v)), length(v)))$p.value
    },
    mann_whitney = wilcox.test(x, y, exact = exact(c(x, y), max(length(x), length(y))))$p.value,
    kolmogorov_smirnov = ks.test(x, y, exact = length(c(x, y)) <= 10000)$p.value
  ))
})

# Mixed models, by a glmer that is made to converge tightly. The first condition is the reference.
models <- read("check/models.csv")
skipped <- nrow(models) > 0 && !requireNamespace("lme4", quietly = TRUE)
outcomes <- read("check/outcomes.csv")
for (terms in if (skipped) list() else split(models, paste(models$test, models$comparison))) {
  d <- merge(outcomes, terms[c("test", "comparison", "condition")])
  d$condition <- factor(d$condition, terms$condition)
  tight <- lme4::glmerControl("bobyqa", tolPwrss = 1e-13, optCtrl = list(rhoend = 1e-9))
  fit <- lme4::glmer(as.numeric(outcome) ~ condition + (1 | story), d, binomial, control = tight)
  check("Mixed model", terms, c("test", "comparison", "condition"), function(row) {
    term <- coef(summary(fit))[match(row$condition, terms$condition), ]
    c(estimate = term[[1]], se = term[[2]], story_sd = lme4::getME(fit, "theta")[[1]])
  }, near = function(a, b) abs(a - b) < 1e-3 * pmax(1, abs(b)))
}
if (skipped) cat("\nSKIPPED: the mixed models. Run install.packages(\"lme4\") to check them too.\n")

if (!agreed) stop("Some numbers differ from the report: see the rows with FALSE.", call. = FALSE)
cat("\nAll of these numbers agree with the report.\n")
